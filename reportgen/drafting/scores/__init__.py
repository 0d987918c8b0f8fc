"""What could be a model's scores for some true classes, each with points for its evidence."""
