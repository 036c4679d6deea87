"""The pictures and layouts of a recording."""
