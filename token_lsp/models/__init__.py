"""The catalog of models, and how the names that people write resolve to it."""
