"""Skin by colour, and a signer's hands and face."""
