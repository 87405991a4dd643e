"""Frozen dataclasses, identifiers and errors that every layer shares."""
