"""Changing what is in force from the terminal."""
