"""The YAML config: its keys, and how it is read."""
