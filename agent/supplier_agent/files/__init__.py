"""Bytes to text, pages or rows."""
