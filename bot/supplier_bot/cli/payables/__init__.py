"""Commands for payables."""
