"""From results to files: Python decides what to say, and the templates lay it out."""
