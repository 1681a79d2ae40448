"""Files in and out: whole writes, bounded reads, tables."""
