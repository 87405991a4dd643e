"""The store as RDF, for its users: their queries, exports, descriptions and own graphs."""
