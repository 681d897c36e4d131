"""The real settings, cut off from the developer's own data, broker and model."""

import atexit
import os
import shutil
import tempfile

_data = tempfile.mkdtemp(prefix="deskhand-test-")
atexit.register(shutil.rmtree, _data, ignore_errors=True)

import config.environment  # noqa: E402, F401  (reads .env now, so that it is cleared below)

OUTSIDE = ("DATABASE_URL", "REDIS_URL", "EMAIL_URL", "IMAP_URL")
for _name in list(os.environ):
    if _name.startswith(("DESKHAND_", "OPENAI_")) or _name in OUTSIDE:
        del os.environ[_name]
os.environ["DESKHAND_DATA_DIR"] = _data
os.environ["DESKHAND_ENCRYPTION_KEY"] = "a key that every process of the tests shares"
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")

from config.settings import *  # noqa: E402, F403
from config.settings import DATABASES  # noqa: E402

if not os.environ["DATABASE_URL"]:
    DATABASES["default"]["TEST"] = {"NAME": f"{_data}/test.sqlite3"}  # a file, as in real use
DESKHAND_ENCODER = False  # the tests that need it ask for it
WHITENOISE_AUTOREFRESH = True  # or each test client would first list every static file
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
