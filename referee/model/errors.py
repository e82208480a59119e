"""The two ways that input can be wrong."""


class UnusablePhoto(Exception):
    """Why one photo cannot be read, and what to do about it. The game goes on with the next."""


class BadRequest(ValueError):
    """A wrong call: a path that is not there, or an option that makes no sense."""
