"""The requirements, each a pure function of a recording."""
