"""Working with text, without knowing about terms or records."""
