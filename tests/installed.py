"""Checks an installed copy: `python -m tests.installed path/to/bin/deskhand`."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

from tests.support.api import answered, send
from tests.support.servers import ROOT, deskhand

version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
assert subprocess.check_output([sys.argv[1], "--version"], text=True).strip() == version

with (
    TemporaryDirectory() as folder,
    deskhand(Path(folder), command=[sys.argv[1]], DESKHAND_API_KEY="key") as server,
):
    for path in ("/chat/", "/admin/login/"):
        page = urlopen(server.url + path).read().decode()
        assets = re.findall(r'"(/static/[^"]+)"', page)
        assert assets
        assert all(urlopen(server.url + asset).read() for asset in assets)
    conversation = answered(server, send(server, "Order 123 hasn't arrived."))
    assert "13 days" in conversation["runs"][0]["reply"]
print("The installed copy serves its pages and answers.")
