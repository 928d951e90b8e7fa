"""Ways to reach a model. Each makes one attempt; `Model` adds the journal, limits, retries and the budget."""
