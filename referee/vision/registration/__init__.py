"""Where one picture of a sheet lies on another."""
