"""The signed, hash-chained events, and the files that they name."""
