"""What an admin may correct, and what no correction may do."""
