"""Replays a scenario in Chromium under a virtual clock. It measures and never judges."""
