"""The wiring of each job, shared by the command line and the Python API."""
