"""What sets and checks the referee's numbers. Not part of the wheel."""

import os

# As the command does. On a busy machine, BLAS threads that wait for each other make reading several times slower.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
