"""From approved to payable: the vault, a supplier's details, and the payment check."""
