"""Typer commands, one module for each subject. A docstring ends with an example."""
