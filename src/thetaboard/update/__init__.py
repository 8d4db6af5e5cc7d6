"""One update, where the pure layers meet the network, the disk and the clock. `steps.py` tells it in order."""
