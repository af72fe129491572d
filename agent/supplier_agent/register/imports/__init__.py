"""Imports of suppliers, spend, uptime, people and budgets."""
