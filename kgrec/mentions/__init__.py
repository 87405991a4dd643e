"""Finding terms in running text, and telling their senses apart."""
