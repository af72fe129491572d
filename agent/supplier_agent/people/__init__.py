"""The directory and delegations."""
