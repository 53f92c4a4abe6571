"""One parser for each way of writing a call that is not a JSON object."""
