"""Ways to choose a session's next action."""
