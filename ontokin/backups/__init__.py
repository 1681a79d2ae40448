"""Writing all that is stored to one file, and bringing a database back to the state in such a file."""
