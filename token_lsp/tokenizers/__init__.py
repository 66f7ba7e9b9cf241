"""Turns text into a number of tokens, and says how far that number can be trusted."""
