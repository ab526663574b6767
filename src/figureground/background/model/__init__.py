"""The model of a background, which the plate estimator and the subtractors share."""
