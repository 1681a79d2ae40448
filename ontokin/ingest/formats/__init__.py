"""One reader for each file format. None knows of Neo4j."""
