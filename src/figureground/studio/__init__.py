"""The local page on which photos are cut and clips are matted."""
