"""Sentences about suppliers' bank details."""
