"""The worker, and the work that belongs to no door."""
