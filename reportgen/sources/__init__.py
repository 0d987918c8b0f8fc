"""From a config to settings: whatever the layout, each becomes a `Sample` of labels and scores."""
