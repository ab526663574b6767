"""The one network that knows what a person looks like, and running it on footage."""
