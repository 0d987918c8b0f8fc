"""From a config to settings: whatever the layout, each becomes a `Candidate` with labels and scores."""
