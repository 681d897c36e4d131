"""Runs the tests that are marked `both_databases` on a throwaway PostgreSQL server.

python -m tests.on_postgresql [PYTEST'S ARGUMENTS]
"""

import os
import subprocess
import sys

from tests.support.servers import postgresql_server

if __name__ == "__main__":
    with postgresql_server() as server:
        pytest = [sys.executable, "-m", "pytest", "-m", "both_databases", *sys.argv[1:]]
        sys.exit(subprocess.call(pytest, env={**os.environ, "TEST_DATABASE_URL": server.url}))
