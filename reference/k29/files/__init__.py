"""Data files and traces."""
