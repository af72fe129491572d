"""Reads a file that a supplier sent."""
