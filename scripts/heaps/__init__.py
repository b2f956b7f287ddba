"""The parts of `scripts/retainers`."""
