"""Runs the small networks in referee/runtime/weights. docs/design.md says what each does."""

import os
from collections.abc import Callable
from functools import cache
from importlib import resources
from typing import Literal

import numpy as np

from referee.model.curves import Array
from referee.runtime import cores

Name = Literal["page", "marks", "gauge", "board"]
Network = Callable[[Array], Array]  # of a batch


@cache
def _loaded(name: Name, threads: int) -> Network:
    # Left to itself it reports to Microsoft, and the referee sends nothing anywhere.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 3
    options.enable_mem_pattern = options.enable_cpu_mem_arena = False  # no two pictures have the same size
    options.add_session_config_entry("session.force_spinning_stop", "1")
    model = resources.files("referee.runtime").joinpath("weights", f"{name}.onnx").read_bytes()
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    (given,) = session.get_inputs()
    return lambda batch: session.run(None, {given.name: batch})[0]


def run(name: Name, planes: Array) -> Array:
    """Channels first, in and out. It takes as many cores as `cores.threads` allows."""
    output: Array = _loaded(name, cores.threads())(np.ascontiguousarray(planes[None], np.float32))[0]
    return output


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
