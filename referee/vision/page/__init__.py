"""A photo in; the sheet's outline and size, and a flat, evenly lit page, out."""
