"""Turns a Playwright trace into a scenario."""
