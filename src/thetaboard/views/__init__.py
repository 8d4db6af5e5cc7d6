"""What is shown, worked out once for the terminal, the site and the data files."""
