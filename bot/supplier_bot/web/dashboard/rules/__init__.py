"""The Rules page: what is in force, a draft's pages, and the changes that await a second person."""
