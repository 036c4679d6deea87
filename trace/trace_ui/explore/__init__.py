"""Chooses actions by looking at the page, and shrinks sessions that fail. It knows no browser."""
