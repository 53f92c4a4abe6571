"""Adapters for other libraries. Each needs its extra, so nothing is imported here."""
