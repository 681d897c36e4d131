import pytest

from tests.support.full_shop import SETTINGS


@pytest.fixture(autouse=True)
def _a_shop_with_its_own_uploads(settings, clock, tmp_path):
    for name, value in SETTINGS.items():
        setattr(settings, name, value)
    settings.MEDIA_ROOT = tmp_path / "uploads"
