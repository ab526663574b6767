"""What the jobs that write footage share."""
