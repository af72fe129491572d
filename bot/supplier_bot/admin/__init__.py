"""Doctor, backup and restore, and running a pack's cases."""
