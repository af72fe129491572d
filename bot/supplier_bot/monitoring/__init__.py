"""Logs, metrics, health and the rate limit."""
