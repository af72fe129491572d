"""Keeps the books in step with the ledger."""
