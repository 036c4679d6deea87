"""Does a scenario's actions with real input."""
