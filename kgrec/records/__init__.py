"""Templates, records and the links from their values to terms."""
