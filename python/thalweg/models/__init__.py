"""The models, and the run loop that they share."""
