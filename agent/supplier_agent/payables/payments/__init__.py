"""Compares a payment run with the approved accounts."""
