"""From files to records, and from records into the store and out again."""
