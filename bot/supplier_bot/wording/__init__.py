"""Sentences that doors share."""
