"""Runs the small networks in referee/runtime/weights. docs/design.md says what each does and how it was trained."""

import os
import threading
from collections.abc import Callable
from functools import cache
from importlib import resources
from typing import Literal

import cv2
import numpy as np

from referee.model.curves import Array
from referee.runtime import cores

Name = Literal["page", "marks", "gauge", "board"]
Network = Callable[[Array], Array]  # of a batch


def on_onnx_runtime(model: bytes, threads: int) -> Network:
    # Left to itself it reports to Microsoft, and the referee sends nothing anywhere.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 3
    options.enable_mem_pattern = options.enable_cpu_mem_arena = False  # no two pictures have the same size
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    (given,) = session.get_inputs()
    return lambda batch: session.run(None, {given.name: batch})[0]


def on_opencv(model: bytes) -> Network:
    """Half as fast. For computers that ONNX Runtime is not built for, such as Intel Macs."""
    network, lock = cv2.dnn.readNetFromONNX(np.frombuffer(model, np.uint8)), threading.Lock()

    def forward(batch: Array) -> Array:
        with lock:
            network.setInput(batch)
            output: Array = network.forward()
        return output

    return forward


def model_of(name: Name) -> bytes:
    """As bytes, because OpenCV cannot open a non-ASCII path on Windows."""
    return resources.files("referee.runtime").joinpath("weights", f"{name}.onnx").read_bytes()


@cache
def load(name: Name, threads: int) -> Network:
    try:
        return on_onnx_runtime(model_of(name), threads)
    except ImportError:
        return on_opencv(model_of(name))


def run(name: Name, planes: Array) -> Array:
    """Channels first, in and out. It takes as many cores as `cores.threads` allows."""
    output: Array = load(name, cores.threads())(np.ascontiguousarray(planes[None], np.float32))[0]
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
