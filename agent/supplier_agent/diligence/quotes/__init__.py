"""What is being bought, from a sentence or a quote. A value that is in doubt is left out."""
