"""Everything that needs PyTorch (the `train` extra)."""
