"""A request's fields, a pack's own fields, and currency."""
