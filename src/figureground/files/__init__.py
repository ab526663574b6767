"""Where results go, and the formats that are not footage."""
