"""Ontologies and their terms: lookup, hierarchy, search and similarity."""
