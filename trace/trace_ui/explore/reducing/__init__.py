"""Shrinks a failing session."""
