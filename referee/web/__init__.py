"""The server and the page that referee at the table."""
