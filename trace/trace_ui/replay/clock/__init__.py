"""Moves virtual time through every document and worker together."""
