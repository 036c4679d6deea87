"""Compares images and videos from any tool, which may be lossy."""
