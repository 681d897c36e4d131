from importlib.metadata import metadata

from packaging.specifiers import SpecifierSet

from tests.support.servers import ROOT


def test_every_pinned_package_installs_on_the_oldest_python_that_is_promised():
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    names = [line.partition("==")[0] for line in lines if "==" in line and ";" not in line]
    needs = {name: metadata(name).get("Requires-Python", "") for name in names}
    assert "django" in map(str.lower, needs)
    assert not {name: need for name, need in needs.items() if "3.11.0" not in SpecifierSet(need)}
