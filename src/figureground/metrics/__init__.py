"""Errors of a result against the truth."""

from figureground.metrics.masks import MaskCounts, mask_counts
from figureground.metrics.mattes import MatteErrors, matte_errors

__all__ = ["MaskCounts", "MatteErrors", "mask_counts", "matte_errors"]
