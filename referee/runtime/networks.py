"""Runs the small networks in referee/runtime/weights. docs/design.md says what each does."""

import threading
from collections.abc import Callable
from functools import cache
from importlib import resources
from typing import Literal

import numpy as np

from referee.model.curves import Array
from referee.runtime import onnx_runtime

Name = Literal["page", "marks", "gauge", "dash", "portrait", "cross", "board"]
Network = Callable[[Array], list[Array]]  # from planes to each of its answers, all with their channels first


_loading = threading.Lock()


@cache
def _loaded(name: Name) -> Network:
    onnxruntime = onnx_runtime.imported()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    options.enable_mem_pattern = options.enable_cpu_mem_arena = False  # no two pictures have the same size
    model = resources.files("referee.runtime").joinpath("weights", f"{name}.onnx").read_bytes()
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    (given,) = session.get_inputs()
    return lambda planes: [said[0] for said in session.run(None, {given.name: np.ascontiguousarray(planes[None], "f")})]


def loaded(name: Name) -> Network:
    with _loading:
        return _loaded(name)


def run(name: Name, planes: Array) -> Array:
    """Its first answer. It takes one core: the pictures are too small to share out."""
    return loaded(name)(planes)[0]


def chances(logits: Array) -> Array:
    probabilities: Array = 0.5 + 0.5 * np.tanh(0.5 * logits)
    return probabilities


def unpacked(quarters: Array) -> Array:
    """One layer from its four half-size planes, one for each pixel of a 2 by 2 block."""
    _, rows, columns = quarters.shape
    layer = np.empty((2 * rows, 2 * columns), quarters.dtype)
    for i, plane in enumerate(quarters):
        layer[i // 2 :: 2, i % 2 :: 2] = plane
    return layer
