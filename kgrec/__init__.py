"""kgrec: recommend metadata values and ontology terms from a knowledge graph."""
