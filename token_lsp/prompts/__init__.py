"""From a file to what the model receives, mapped back to the file's lines. Nothing here counts tokens."""
