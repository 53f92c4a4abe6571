"""Trains the reader. `python -m training` runs all of it; docs/reader.md explains it."""
