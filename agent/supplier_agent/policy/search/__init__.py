"""Search over a pack's passages."""
