"""Where builds come from: manifests, the registry and serving."""
