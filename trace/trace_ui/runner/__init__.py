"""Owns the builds and the browsers, and hands out replays, here or on a cluster."""
