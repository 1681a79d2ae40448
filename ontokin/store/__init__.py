"""Neo4j: the private server, the connection, and every line of Cypher."""
