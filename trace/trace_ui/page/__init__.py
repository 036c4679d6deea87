"""The scripts that run first in every document and worker."""
