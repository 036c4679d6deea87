"""Second opinions on the diff's findings, from a model or a person. They never change a verdict."""
