"""What a replay measured, how it is stored, and the questions that several readers ask of it."""
