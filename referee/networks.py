"""Runs the small networks in referee/models. docs/design.md says what each does and how it was trained."""

import threading
from functools import cache
from importlib import resources
from typing import Any, Literal

import cv2
import numpy as np

from referee.curves import Array

Name = Literal["page", "marks", "gauge", "board"]


@cache
def load(name: Name) -> tuple[Any, threading.Lock]:
    # From bytes, because OpenCV cannot open a non-ASCII path on Windows.
    model = resources.files("referee").joinpath("models", f"{name}.onnx").read_bytes()
    return cv2.dnn.readNetFromONNX(np.frombuffer(model, np.uint8)), threading.Lock()


def run(name: Name, planes: Array) -> Array:
    """Channels first, in and out."""
    network, lock = load(name)
    with lock:
        network.setInput(np.ascontiguousarray(planes[None], np.float32))
        output: Array = network.forward()[0]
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
