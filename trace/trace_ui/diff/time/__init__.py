"""Aligns two sequences of pictures, and finds when they differ."""
