import json
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import call_command


@pytest.fixture
def load(tmp_path):
    def load(content, *options):
        file = content if isinstance(content, Path) else tmp_path / "file"
        if file is not content:
            file.write_text(content)
        call_command("import_products", file, *options, stdout=(said := StringIO()), stderr=said)
        return said.getvalue()

    return load


@pytest.fixture
def exported():
    def exported():
        call_command("export_products", stdout=(lines := StringIO()))
        return [json.loads(line) for line in lines.getvalue().splitlines()]

    return exported
