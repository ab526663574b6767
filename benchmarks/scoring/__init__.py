"""Errors of results against the truth, computed without the library under test."""
