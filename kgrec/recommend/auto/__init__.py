"""AUTO: gather candidates and the evidence for each, and let a small network weigh it."""
