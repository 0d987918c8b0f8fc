"""What surrounds an evaluation in an unattended run."""
