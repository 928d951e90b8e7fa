"""The kinds of item. Each folder reads, asks, scores, reports and trains on its own kind."""
