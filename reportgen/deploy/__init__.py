"""What production code loads: a rule, and all that it takes to apply one. It imports NumPy and nothing else."""
