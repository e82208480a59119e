"""However many tables ask at once, only a few photos are decoded at a time, so that memory stays flat."""

import threading

from referee.runtime.cores import usable_cores

MOST_AT_A_TIME = 4  # each holds about 200 MB for a 12 MP photo

reading = threading.BoundedSemaphore(min(usable_cores(), MOST_AT_A_TIME))
drawing = threading.Lock()
