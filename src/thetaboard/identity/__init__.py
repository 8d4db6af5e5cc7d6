"""Which model a name stands for."""
