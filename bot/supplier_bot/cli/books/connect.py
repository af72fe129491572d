"""The command that leads an admin through connecting the books."""
