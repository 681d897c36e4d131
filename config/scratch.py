"""The settings of a scratch process, which `agent.evaluation.scratch` starts."""

import json
import os

_handed_in = set(os.environ)
import config.environment  # noqa: E402, F401  (reads .env now, so that it is forgotten below)

for _name in os.environ.keys() - _handed_in:
    del os.environ[_name]

from config.settings import *  # noqa: E402, F403

DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
EMAIL_BACKEND = "django.core.mail.backends.locmem.EmailBackend"
vars().update(json.loads(os.environ.get("DESKHAND_SCRATCH_SETTINGS", "{}")))
