"""A tiny run of the recipe. It fails unless a run that is stopped and resumed gives the networks of an unbroken one."""

import tempfile
from pathlib import Path

import numpy as np
import torch
from onnxruntime import InferenceSession

from calibration.training.average import average
from calibration.training.examples import Sources
from calibration.training.learner import DIETS
from calibration.training.train import Recipe, train

TINY = Recipe(rounds=2, rounds_kept=1, validation_rounds=1, batch_scale=0.2)
INPUT_SHAPES = {
    "marks": (6, 64, 96),
    "gauge": (7, 48, 100),
    "page": (3, 256, 256),
    "board": (4, 64, 96),
    "dash": (6, 48, 70),
    "portrait": (3, 80, 80),
    "cross": (3, 80, 80),
}


def main() -> None:
    torch.set_num_threads(1)  # threads that wait for each other are ten times slower on a busy machine
    with tempfile.TemporaryDirectory() as scratch:
        unbroken, resumed = Path(scratch, "unbroken"), Path(scratch, "resumed")
        for out, stop_after in ((unbroken, None), (resumed, 1), (resumed, None)):
            train(TINY, Sources(), out, stop_after=stop_after)
        for name in DIETS:
            given = np.random.default_rng(0).normal(0, 0.3, (1, *INPUT_SHAPES[name])).astype(np.float32)
            paths = [out / f"{name}.onnx" for out in (unbroken, resumed)]
            average(paths, mean := Path(scratch, "mean.onnx"))
            said = [InferenceSession(path).run(None, {"input": given}) for path in (*paths, mean)]
            for first, *others in zip(*said, strict=True):
                np.testing.assert_allclose([first, first], others, atol=1e-3, equal_nan=False, err_msg=name)


if __name__ == "__main__":
    main()
