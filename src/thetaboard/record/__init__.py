"""A workspace on disk: the facts in one SQLite file, the sources' files by hash, and what is cached from them."""
