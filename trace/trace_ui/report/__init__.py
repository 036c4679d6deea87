"""Renders a result for people and for CI."""
