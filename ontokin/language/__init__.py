"""Encoders and words."""
