"""A supplier's account and contact: what payables and the supplier may do with them."""
