import os
import subprocess
import sys

from tests.support.servers import ROOT


def test_the_marked_tests_pass_on_postgresql_too(database_url):
    """SQLite hides races, and stores text that PostgreSQL refuses."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-m", "both_databases", "-p", "no:cacheprovider"],
        env={**env, "TEST_DATABASE_URL": database_url},
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
