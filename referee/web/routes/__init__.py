"""The server's routes, in groups that the table and the desk each put together."""
