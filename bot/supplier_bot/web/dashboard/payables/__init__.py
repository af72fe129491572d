"""The pages for payables."""
