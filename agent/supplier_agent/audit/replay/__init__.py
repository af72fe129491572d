"""Past requests, judged again."""
