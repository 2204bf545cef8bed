"""What is drawn, and the passes that draw it."""
