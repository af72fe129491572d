"""Seals, evidence, and the check of the whole store."""
