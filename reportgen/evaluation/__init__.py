"""From candidates to a decision. `evaluate.py` tells the method, and starts every pass over the files."""
