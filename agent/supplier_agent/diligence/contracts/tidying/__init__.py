"""Make a contract's text say what a person would read in it, before any term is looked for."""
