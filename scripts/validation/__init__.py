"""The parts of scripts/validate."""

import sys
from importlib.util import find_spec

if missing := [name for name in ("numpy", "matplotlib") if find_spec(name) is None]:
    sys.exit(
        f"This script needs {' and '.join(missing)}, which {sys.executable} lacks. Either\n"
        f"    {sys.executable} -m pip install {' '.join(missing)}\n"
        "or, on Debian,\n"
        f"    scripts/install-packages test && /usr/bin/python3 {sys.argv[0]}"
    )
