"""Decides who answers each request, and when."""
