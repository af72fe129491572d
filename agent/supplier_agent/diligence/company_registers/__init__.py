"""Asks public registers about a supplier: VIES, Companies House and GLEIF."""
