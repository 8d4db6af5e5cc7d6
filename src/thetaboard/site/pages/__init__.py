"""What each kind of page shows, laid out once and rendered in every language."""
