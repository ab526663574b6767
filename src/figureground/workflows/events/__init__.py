"""Only the moments when something happens: a table of them, their clips, or a reel."""
