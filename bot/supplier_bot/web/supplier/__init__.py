"""The pages that a supplier reaches by a link, with no account."""
