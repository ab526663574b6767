"""Enrolling and identifying walkers in files, and evaluating on CASIA."""
