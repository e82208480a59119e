"""Work for worker processes, which must be able to import it."""

import os


def doubled(number):
    if number == 3:
        os._exit(9)
    return 2 * number
