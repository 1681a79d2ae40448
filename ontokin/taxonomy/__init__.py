"""Hierarchical numbers, the compiled index and the graph measures."""
