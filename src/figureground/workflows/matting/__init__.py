"""Matting a file."""
