"""Imports ONNX Runtime. On Windows it needs the Visual C++ runtime, which neither its wheel nor Windows brings."""

import os
from importlib import import_module
from types import ModuleType

from referee.model.errors import BadRequest

ON_WINDOWS = os.name == "nt"
VISUAL_CPP = "https://aka.ms/vc14/vc_redist.x64.exe"


def imported() -> ModuleType:
    # Left to itself it reports to Microsoft, and the referee sends nothing anywhere.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        onnxruntime = import_module("onnxruntime")
    except ImportError as error:
        if not ON_WINDOWS:
            raise
        raise BadRequest(
            f"No photo can be read without Microsoft's latest Visual C++ runtime. Install it from {VISUAL_CPP}"
            f" and start the referee again. ({error})"
        ) from None
    onnxruntime.disable_telemetry_events()
    return onnxruntime
