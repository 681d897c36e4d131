"""Runs a benchmark in an earlier revision's code and then in this checkout, on the same machine.

python -m benchmarks.beside_release a58b236 benchmarks.load --seconds 60
"""

import subprocess
import sys
import time
from tempfile import TemporaryDirectory

from tests.support.servers import ROOT

if __name__ == "__main__":
    revision, *benchmark = sys.argv[1:]
    with TemporaryDirectory() as earlier:
        archive = subprocess.check_output(["git", "archive", revision], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", earlier], input=archive, check=True)
        for name, folder in {revision: earlier, "This checkout": ROOT}.items():
            print(f"\n{name}:", flush=True)
            started = time.monotonic()
            ended = subprocess.run([sys.executable, "-m", *benchmark], cwd=folder)
            print(
                f"It took {time.monotonic() - started:.0f} s, and exited with {ended.returncode}."
            )
    sys.exit(ended.returncode)
