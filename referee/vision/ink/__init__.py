"""What is ink, what is new, and what hides the paper."""
