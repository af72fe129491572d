"""Tables that only repeat the ledger, and queries on them."""
