"""Training the network that compares a frame with a background model."""
