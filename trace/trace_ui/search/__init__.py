"""Generates sessions and shrinks failing ones. It is handed functions that replay, and knows no browser."""
