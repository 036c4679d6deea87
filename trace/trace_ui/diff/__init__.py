"""Aligns two recordings and says what differs. It explains and never judges."""
