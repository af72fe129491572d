"""Read the terms of a contract without a model. The comment on each pattern quotes words that it must match."""
