"""What comes with a link that signs a person in to the dashboard."""

LINK_MINUTES = 10
LINK_TERMS = f"It signs in whoever opens it, so keep it private. It works once, within {LINK_MINUTES} minutes."
