"""What the books should hold, and how they differ from it."""
