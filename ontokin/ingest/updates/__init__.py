"""Importing again: applying the difference between two releases, and leaving all else as it is."""
