"""Child processes for work that is slow, holds the GIL, or cannot be trusted to end."""
