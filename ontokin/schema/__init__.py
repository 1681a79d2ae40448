"""The graph model: records, labels, relationship types and results."""
