"""The seam between the replay and a browser."""
