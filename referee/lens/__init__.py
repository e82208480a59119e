"""A camera's lens: its model, fitting it from a printed sheet, and the named profiles that keep it."""
