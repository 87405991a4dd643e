"""Which ontology terms a descriptor or a cell value stands for."""
