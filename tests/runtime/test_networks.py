import os
import subprocess
import sys

import pytest

import referee
from referee.runtime import networks
from tests import samples


@pytest.fixture
def without_onnx_runtime(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    networks.load.cache_clear()
    yield
    networks.load.cache_clear()


def test_the_rulings_are_the_same_on_opencv(request):
    expected = referee.score(samples.photos("webcam")[:4]).shots
    request.getfixturevalue("without_onnx_runtime")
    shots = referee.score(samples.photos("webcam")[:4]).shots
    assert [shot.verdict for shot in shots] == [shot.verdict for shot in expected]
    distances = [[contact.distance_mm for shot in some for contact in shot.contacts] for some in (shots, expected)]
    assert distances[0]
    assert distances[0] == pytest.approx(distances[1], abs=0.02)


def test_running_a_network_leaves_no_telemetry_in_the_home_folder(tmp_path):
    # Nothing else is passed on, since ONNX Runtime keeps quiet by itself where it sees that it is under CI.
    only = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ} | {"HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-B", "-m", "referee", "scan", samples.photos("webcam")[0]], env=only, check=True)
    assert list(tmp_path.iterdir()) == []
