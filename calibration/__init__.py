"""What sets and checks the referee's numbers. Not part of the wheel."""
