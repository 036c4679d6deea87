"""report.html: what the viewer is given, and the file that holds both."""
