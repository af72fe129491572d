"""What a door may ask about the books."""
