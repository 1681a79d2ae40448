"""Look-up, similarity and nearest neighbours."""
