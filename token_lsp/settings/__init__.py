"""One schema and one merge. Each value remembers where it came from."""
