"""Finds a replay's credentials, and keeps them out of what is saved."""
