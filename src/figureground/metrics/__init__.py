"""Errors of a result against the truth."""

from figureground.metrics.mattes import MatteErrors, matte_errors

__all__ = ["MatteErrors", "matte_errors"]
