"""A photo of a hand-ruled board -> its position. Knows nothing of whose turn it is."""
