"""Cross-validating the strategies on a copy of a template's records."""
