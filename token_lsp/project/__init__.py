"""Finds files and their settings, and prepares them for counting."""
