"""Telling which term an ambiguous word means. Each method is a module."""
