"""Training the person model."""
