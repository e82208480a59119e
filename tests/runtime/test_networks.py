import os
import subprocess
import sys

from tests import samples


def test_running_a_network_leaves_no_telemetry_in_the_home_folder(tmp_path):
    # Nothing else is passed on, since ONNX Runtime keeps quiet by itself where it sees that it is under CI.
    only = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ} | {"HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-B", "-m", "referee", "scan", samples.photos("webcam")[0]], env=only, check=True)
    assert list(tmp_path.iterdir()) == []
