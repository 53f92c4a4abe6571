"""The gate over HTTP. It uses only the gate's public methods.

Nothing is re-exported here, so that tokens can be managed without the `serve` extra.
"""
