"""Jobs, and what their work must remember."""
