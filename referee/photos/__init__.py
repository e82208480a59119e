"""Files, folders and arrays in; upright pixels out, only when they are asked for."""
