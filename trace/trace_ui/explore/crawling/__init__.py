"""Goes through a whole app: finds its pages and components, and hunts for the bugs of each."""

EXPLORE_FILE = "explore.json"
