"""Map, then reduce: each task summarises its settings, and the summaries are compared."""
