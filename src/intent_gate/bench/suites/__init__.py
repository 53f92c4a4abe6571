"""The cases that every cell of a matrix is given."""
