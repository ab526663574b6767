"""Background subtractors, and events from their masks."""
