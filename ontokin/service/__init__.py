"""The command line, the HTTP API and the page: thin calls to the facade."""
