"""Files for other systems and for auditors."""
