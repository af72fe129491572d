"""How a supplier is reached: its phone and mail, their changes, and the links that it is sent."""
