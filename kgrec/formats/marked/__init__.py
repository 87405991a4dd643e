"""Writing a user's table back, with columns added and cells marked."""
