# Neo4j and `ontokin serve`, on loopback. Put NEO4J_PASSWORD and ONTOKIN_TOKEN in .env first.
services:
  neo4j:
    image: neo4j:2026.08.1-community
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?Set NEO4J_PASSWORD, of 8 characters or more}
      NEO4J_server_memory_heap_max__size: 2g
      # No reports or broadcasts.
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      NEO4J_dbms_fleet__manager_enabled: "false"
      NEO4J_server_fleet__discovery_enabled: "false"
      # No LOAD CSV.
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_internal_dbms_cypher__ip__blocklist: "0.0.0.0/0,::/0"
    ports:
      - "127.0.0.1:7474:7474"
      - "127.0.0.1:7687:7687"
    volumes:
      - neo4j:/data
    healthcheck:
      test: ["CMD", "wget", "-q", "--spider", "http://localhost:7474"]
      interval: 5s
      retries: 30
    restart: unless-stopped

  ontokin:
    build: .
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_PASSWORD: ${NEO4J_PASSWORD}
      ONTOKIN_TOKEN: ${ONTOKIN_TOKEN:?Set ONTOKIN_TOKEN, of 16 characters or more}
    ports:
      - "127.0.0.1:8000:8000"
    volumes:
      - ontokin:/home/ontokin
    depends_on:
      neo4j:
        condition: service_healthy
    restart: unless-stopped

volumes:
  neo4j:
  ontokin:
