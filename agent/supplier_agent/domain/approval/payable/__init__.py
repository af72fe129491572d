"""A supplier's account: the request for it, and which one is payable when."""
