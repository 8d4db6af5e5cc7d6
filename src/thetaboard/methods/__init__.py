"""The scoring methods, as pure functions from a table of results to a board. `registry` lists them."""
