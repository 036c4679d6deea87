"""Reading the JSON files that users write, and saying what is wrong in them."""
