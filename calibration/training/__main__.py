import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # every core already has a process

from calibration.training.train import main

if __name__ == "__main__":
    main()
