"""The jobs behind commands and clicks. What one returns is the person's private answer."""
