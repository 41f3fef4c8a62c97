"""The tests run on a GPU if there is one, and on the CPU runner otherwise."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

HAS_GPU = bool(shutil.which("nvidia-smi")) and subprocess.run(["nvidia-smi", "-L"], capture_output=True).returncode == 0

os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=2"
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
os.environ["NUMBA_ENABLE_CUDASIM"] = "0" if HAS_GPU else "1"
sys.path.insert(0, str(Path(__file__).parents[1] / "src"))
