"""Suppliers, renewals and trends."""
