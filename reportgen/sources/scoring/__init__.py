"""The ways in which a table gives scores."""
