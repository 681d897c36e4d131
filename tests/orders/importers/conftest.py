from io import StringIO
from pathlib import Path

import pytest
from django.core.management import call_command


@pytest.fixture
def load(tmp_path):
    def load(content, *options):
        file = content if isinstance(content, Path) else tmp_path / "file"
        if file is not content:
            file.write_bytes(content.encode() if isinstance(content, str) else content)
        call_command("import_orders", file, *options, stdout=(said := StringIO()), stderr=said)
        return said.getvalue()

    return load
