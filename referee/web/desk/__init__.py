"""The desk: a folder of games to check, the standings, and the tables that are playing."""
