"""What an evaluation found, as plain data that knows nothing of its drawing."""
