"""Compares Trace's own recordings, which are exact and know the page's elements."""
