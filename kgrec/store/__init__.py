"""The RDF store, its single write path, and the cache of what is derived from it."""
