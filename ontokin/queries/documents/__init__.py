"""Questions about a collection of documents."""
