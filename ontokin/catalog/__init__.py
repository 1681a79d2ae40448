"""Compiled indexes: a cache of the store, never stale."""
