"""Writes the mean of networks that come from one start, which mostly reads better than any of them."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx


def average(paths: Sequence[Path], out: Path) -> None:
    models = [onnx.load(path) for path in paths]
    for tensors in zip(*(model.graph.initializer for model in models), strict=True):
        values = np.stack([onnx.numpy_helper.to_array(tensor) for tensor in tensors])
        tensors[0].CopyFrom(onnx.numpy_helper.from_array(values.mean(axis=0).astype(values.dtype), tensors[0].name))
    onnx.save(models[0], out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m calibration.training.average", description=__doc__)
    parser.add_argument("networks", nargs="+", type=Path, metavar="ONNX")
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    average(args.networks, args.out)
