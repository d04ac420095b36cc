"""python -m tests.real_home_assistant FOLDER [pytest's options]

Installs Home Assistant and Mosquitto into FOLDER, and tries nightwatt and its shipped files against them.
"""

import os
import sys
from pathlib import Path

import pytest

from tests.support.real_home_assistant import install, isolate

if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
    sys.exit(__doc__)
folder = Path(sys.argv[1]).resolve()
install(folder)
isolate()
os.environ["PATH"] = f"{folder / 'env/sbin'}{os.pathsep}{os.environ['PATH']}"
os.environ["HOME_ASSISTANT_FOLDER"] = str(folder)
sys.exit(pytest.main([str(Path(__file__).with_name("acceptance.py")), "-v", "--timeout=900", *sys.argv[2:]]))
