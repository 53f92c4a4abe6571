"""Tickets, limits, the journal and replays, in SQLite or PostgreSQL.

Nothing is re-exported here, so that a gate without a store never imports SQLAlchemy.
"""
