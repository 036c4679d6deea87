"""From what a control was seen to do, to a scenario for it."""
