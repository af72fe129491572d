"""What payables should know before they sign for an account. No flag holds a value, or a part of one."""
