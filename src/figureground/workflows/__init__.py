"""File-to-file jobs that combine the capabilities."""
