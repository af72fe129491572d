"""Suppliers and bills that come from the accounting system."""
