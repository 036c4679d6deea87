"""Explains how two still pictures differ."""
