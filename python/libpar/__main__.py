"""`python -m libpar` runs the package's own parctl, which by default shows the backends."""

import os
import sys
from pathlib import Path

if __name__ == "__main__":
    parctl = str(Path(__file__).parent / "bin" / "parctl")
    os.execv(parctl, [parctl, *(sys.argv[1:] or ["info"])])
