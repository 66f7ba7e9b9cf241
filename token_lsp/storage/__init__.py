"""What outlives a process: the cache folder, downloads and stored counts."""
