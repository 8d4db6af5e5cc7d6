"""The site's downloads: everything that a reader needs to recompute every number."""
