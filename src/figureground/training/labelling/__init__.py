"""Labelling photos of people with published models, for `train people`."""
