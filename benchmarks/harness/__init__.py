"""What every benchmark shares: its arguments, what it needs, and running and timing commands."""
