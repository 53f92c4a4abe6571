"""Tickets: issuing them, answering them, and running their steps at most once.

Nothing is re-exported here, so that a gate without a store never imports SQLAlchemy.
"""
