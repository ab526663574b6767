"""Scoring mattes and masks against true ones."""
