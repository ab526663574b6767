"""Training of the matting network on generated composites."""
