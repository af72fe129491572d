"""Catch what a file mentions and its terms do not account for. No scorer takes part, so one's miss hides nothing."""
