"""Which frames of a film or a camera count."""
