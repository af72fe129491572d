"""Imports of suppliers, spend and uptime."""
