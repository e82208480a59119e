import os
import subprocess
import sys

import pytest

from referee.runtime import onnx_runtime
from tests import samples


def test_running_a_network_leaves_no_telemetry_in_the_home_folder(tmp_path):
    # Nothing else is passed on, since ONNX Runtime keeps quiet by itself where it sees that it is under CI.
    only = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ} | {"HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-B", "-m", "referee", "scan", samples.photos("webcam")[0]], env=only, check=True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("words", [("live", "--no-open"), ("desk", "--no-open"), ("score", samples.FOLDER / "webcam")])
def test_windows_without_the_visual_cpp_runtime_is_told_at_the_start(referee, monkeypatch, tmp_path, words):
    def as_on_a_clean_laptop(_):
        raise ImportError("DLL load failed while importing onnxruntime_pybind11_state")

    monkeypatch.setattr(onnx_runtime, "ON_WINDOWS", True)
    monkeypatch.setattr(onnx_runtime, "import_module", as_on_a_clean_laptop)
    ran = referee(*words)
    assert (ran.code, ran.out) == (2, "") and "Visual C++" in ran.err and "vc_redist.x64.exe" in ran.err
    assert list(tmp_path.iterdir()) == [] and referee("rules").code == 0
