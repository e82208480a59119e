"""The home page that `referee` opens: Play, Club and TANK! on one server."""
