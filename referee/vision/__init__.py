"""A photo and the sheet so far in; a reading and the new sheet out. Knows nothing of turns or sides."""
