"""A supplier's bank and tax details, as people type them. No message and no repr here shows a value."""
