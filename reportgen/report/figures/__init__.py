"""The figures. Each is drawn at its printed size, in points."""
