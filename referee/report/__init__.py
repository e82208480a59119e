"""A record and its photos in; text and pictures out. Decides nothing."""
