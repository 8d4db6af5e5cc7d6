"""The rules that stand between a source and the boards. Pure: a state, what the sources list and the time go in."""
