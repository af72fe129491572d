"""Events, the case that they add up to, and what people may do to it."""
