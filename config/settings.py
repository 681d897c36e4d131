"""Every setting that a shop may change is described in docs/settings.md."""

import ssl
from datetime import timedelta
from operator import methodcaller
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ

from agent import languages
from agent.languages.phrases import mail_words
from config import environment as env
from config import mail, schedule, theme
from config.lib import logs
from config.lib.model_address import usual_protocol

# Deskhand

_default_data = Path.home() / ".local/share/deskhand" if env.INSTALLED else env.ASSETS / ".data"
DATA_DIR = env.folder(
    Path(env.text("DESKHAND_DATA_DIR", str(_default_data))).expanduser().resolve()
)

DESKHAND_PRODUCTION = env.switch("DESKHAND_PRODUCTION", "off")
DESKHAND_DEMO = env.switch("DESKHAND_DEMO", "off")
DESKHAND_DEMO_HISTORY = env.switch("DESKHAND_DEMO_HISTORY", "on")
DESKHAND_API_KEY = env.text("DESKHAND_API_KEY")
DESKHAND_METRICS_KEY = env.text("DESKHAND_METRICS_KEY")
DESKHAND_LOGIN_SECRET = env.text("DESKHAND_LOGIN_SECRET")
DESKHAND_ENCRYPTION_KEYS = env.encryption_keys(
    "DESKHAND_ENCRYPTION_KEY", DATA_DIR / "encryption-key"
)
DESKHAND_PUBLIC_URL = (
    env.url("DESKHAND_PUBLIC_URL", ["http", "https"]) or "http://127.0.0.1:8000"
).rstrip("/")
DESKHAND_PROXIES = env.count("DESKHAND_PROXIES", 0, least=0)
DESKHAND_PRIVATE_HOSTS = env.listed("DESKHAND_PRIVATE_HOSTS")
DESKHAND_ADDRESS_TICKETS = env.count("DESKHAND_ADDRESS_TICKETS", 50)
DESKHAND_ADDRESS_TOKENS = env.count("DESKHAND_ADDRESS_TOKENS", 300_000)
DESKHAND_ADDRESS_MEGABYTES = env.count("DESKHAND_ADDRESS_MEGABYTES", 50)
DESKHAND_WORKER_THREADS = env.count("DESKHAND_WORKER_THREADS", 128)
DESKHAND_WORKER_WAIT_SECONDS = env.count("DESKHAND_WORKER_WAIT_SECONDS", 20)
DESKHAND_PLAYBOOKS = env.switch("DESKHAND_PLAYBOOKS", "on")
DESKHAND_ENCODER = env.switch("DESKHAND_ENCODER", "on")
DESKHAND_DEADLINE_SECONDS = env.count("DESKHAND_DEADLINE_SECONDS", 60)
DESKHAND_MAX_STEPS = env.count("DESKHAND_MAX_STEPS", 20)
DESKHAND_MAX_TOKENS = env.count("DESKHAND_MAX_TOKENS", 60_000)
DESKHAND_LEASE_SECONDS = env.count("DESKHAND_LEASE_SECONDS", 15)
DESKHAND_RETENTION_DAYS = env.count("DESKHAND_RETENTION_DAYS", 0, least=0)

DESKHAND_SAVED_CONNECTIONS = env.switch("DESKHAND_SAVED_CONNECTIONS", "on")
GIVEN_VARIABLES = env.given()  # a default must not win over what a staff page has saved

OPENAI_API_KEY = env.text("OPENAI_API_KEY")
OPENAI_BASE_URL = env.url("OPENAI_BASE_URL", ["http", "https"])
DESKHAND_MODEL = env.text("DESKHAND_MODEL", "gpt-6-luna")
DESKHAND_MODEL_OPTIONS = env.json_object("DESKHAND_MODEL_OPTIONS")
DESKHAND_PROTOCOL = env.choice(
    "DESKHAND_PROTOCOL",
    ["responses", "tools", "schema", "text"],
    usual_protocol(OPENAI_BASE_URL),
)
# A small model is a poor judge of its own reply.
DESKHAND_CLAIM_CHECK = env.switch(
    "DESKHAND_CLAIM_CHECK", "off" if DESKHAND_PROTOCOL == "schema" else "on"
)
HANDED_IN_MODEL: dict[str, Any] = {}  # the Model page's, in a scratch process that cannot read it

DESKHAND_TOOLS = env.listed("DESKHAND_TOOLS")
DESKHAND_TOOL_SECONDS = env.count("DESKHAND_TOOL_SECONDS", 5)
DESKHAND_SEARXNG_URL = env.url("DESKHAND_SEARXNG_URL", ["http", "https"])
DESKHAND_SEARCH_DOMAINS = env.listed("DESKHAND_SEARCH_DOMAINS")
DESKHAND_OPEN_METEO_KEY = env.text("DESKHAND_OPEN_METEO_KEY")
DESKHAND_GEOCODING_URL = (
    env.url("DESKHAND_GEOCODING_URL", ["http", "https"]) or "https://geocoding-api.open-meteo.com"
)
DESKHAND_WEATHER_URL = (
    env.url("DESKHAND_WEATHER_URL", ["http", "https"]) or "https://archive-api.open-meteo.com"
)

DESKHAND_EASYPOST_KEY = env.text("DESKHAND_EASYPOST_KEY")
DESKHAND_EASYPOST_WEBHOOK_SECRET = env.text("DESKHAND_EASYPOST_WEBHOOK_SECRET")
DESKHAND_EASYPOST_URL = (
    env.url("DESKHAND_EASYPOST_URL", ["http", "https"]) or "https://api.easypost.com"
)
DESKHAND_CARRIER_SECONDS = env.count("DESKHAND_CARRIER_SECONDS", 3)
DESKHAND_TRACK_DAYS = env.count("DESKHAND_TRACK_DAYS", 30)
DESKHAND_TRACKERS_A_DAY = env.count("DESKHAND_TRACKERS_A_DAY", 500, least=0)

DESKHAND_WEBHOOK_URL = env.url("DESKHAND_WEBHOOK_URL", ["http", "https"])
DESKHAND_WEBHOOK_KEY = env.signing_key("DESKHAND_WEBHOOK_SECRET") if DESKHAND_WEBHOOK_URL else b""

# Django

SECRET_KEY = env.text("DESKHAND_SECRET_KEY") or env.kept_secret(DATA_DIR / "secret-key")
DEBUG = env.switch("DESKHAND_DEBUG", "off")
_public_host = urlsplit(DESKHAND_PUBLIC_URL).hostname or ""
ALLOWED_HOSTS = ["127.0.0.1", "localhost", _public_host, *env.listed("DESKHAND_HOSTS")]
if DESKHAND_PROXIES:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
if DESKHAND_PRODUCTION:
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = ["^(healthz|readyz|metrics)$"]  # asked from inside, with no proxy
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # HSTS for subdomains and its preload list would bind the shop's other sites too.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
ROOT_URLCONF = "config.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = env.time_zone("DESKHAND_TIME_ZONE")
LANGUAGE_CODE = languages.DEFAULT
LANGUAGES = [(code, languages.pack_file(code, "language")["name"]) for code in languages.codes()]
COUNTRY_NAMES = {  # the everyday ones, which Babel lacks
    name: country
    for code in languages.codes()
    for country, names in languages.pack_file(code, "address").get("countries", {}).items()
    for name in names.split(",")
}
MAIL_WORDS = mail_words()
LOCALE_PATHS = [env.ASSETS / "locale"]

INSTALLED_APPS = [
    "unfold",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_htmx",
    "axes",
    "ninja",  # so that the API's page needs no CDN
    "config",
    "orders",
    "tickets",
    "agent",
]

MIDDLEWARE = [
    "agent.channels.body_size.refuse_large",
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.gzip.GZipMiddleware",  # above WhiteNoise, to compress static files too
    "django.middleware.common.CommonMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "config.lib.shop_time.ShopTimeMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "config.lib.bad_input.RefuseUnusableValues",
    "axes.middleware.AxesMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [env.ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

MEDIA_ROOT = DATA_DIR / "uploads"  # never served as a folder
STATIC_URL = "/static/"
STATICFILES_DIRS = [env.ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # so that there is no `collectstatic` step

LOGIN_REDIRECT_URL = "admin:index"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]

# Counted for the pair, so that neither a stranger nor a colleague's typos can lock someone out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_CLIENT_IP_CALLABLE = "config.lib.client_address.client_address"
AXES_LOCKOUT_CALLABLE = "config.admin.locked_out"
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False

UNFOLD = theme.UNFOLD

_log = env.choice("DESKHAND_LOG", ["text", "json"], "json" if DESKHAND_PRODUCTION else "text")
LOGGING = logs.configuration(as_json=_log == "json")

# Mail

_mail = env.url("EMAIL_URL", ["smtp", "smtp+tls", "smtp+ssl", "memorymail"])
vars().update(
    environ.Env.email_url_config(_mail)
    if _mail
    else {"EMAIL_BACKEND": "config.mail.ConsoleBackend"}
)
DESKHAND_MICROSOFT_APP = mail.microsoft_app()
if DESKHAND_MICROSOFT_APP and urlsplit(_mail).username and not urlsplit(_mail).password:
    EMAIL_BACKEND = "tickets.mail.microsoft.EmailBackend"
if _provider := env.text("DESKHAND_MAIL_PROVIDER"):
    EMAIL_BACKEND = mail.provider_backend(_provider)
ANYMAIL = {
    "REQUESTS_TIMEOUT": 10,
    **env.json_object("DESKHAND_MAIL_OPTIONS"),
    "WEBHOOK_SECRET": mail.webhook_secret(env.text("DESKHAND_MAIL_WEBHOOK_SECRET")),
}
IMAP_URL = env.url("IMAP_URL", ["imap", "imap+tls", "imap+ssl"])
DESKHAND_REPLY_TO = env.text("DESKHAND_REPLY_TO")
DESKHAND_MAILS_PER_HOUR = env.count("DESKHAND_MAILS_PER_HOUR", 300)
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = env.text("DESKHAND_FROM_EMAIL", "deskhand@localhost")

# Database

DATABASES: dict[str, dict[str, Any]] = {
    "default": environ.Env.db_url_config(url)
    if (url := env.url("DATABASE_URL", ["postgres", "postgresql", "sqlite"]))
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "deskhand.sqlite3"}
}
DATABASE_ROUTERS = ["config.lib.sandbox.Router"]
_database = DATABASES["default"]
if _database["ENGINE"].endswith("sqlite3"):
    _database.setdefault("OPTIONS", {}).update(
        transaction_mode="IMMEDIATE",  # a deferred one that reads and then writes fails as "locked"
        timeout=20,
        init_command="PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON",
    )
else:
    _database["DISABLE_SERVER_SIDE_CURSORS"] = True  # PgBouncer would lose them
    _database.setdefault("OPTIONS", {})["pool"] = {
        "min_size": 1,
        "max_size": 10,
        "timeout": 10,
        # Left to itself, a pool doubles its pause after each failed attempt to connect.
        "reconnect_timeout": 2,
        "reconnect_failed": methodcaller("check"),
    }

# Celery

if REDIS_URL := env.url("REDIS_URL", ["redis", "rediss"]):
    CELERY_BROKER_URL = REDIS_URL
    if REDIS_URL.startswith("rediss:"):  # kombu's own default accepts any certificate
        CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
    CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = {
        "socket_timeout": 1,
        "socket_connect_timeout": 1,
        "max_retries": 0,
        "ack_emulation": False,  # the sweeper makes up for a task that dies with its worker
    }
else:
    CELERY_BROKER_URL = "filesystem://localhost"
    CELERY_BROKER_TRANSPORT = "config.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "folder": str(env.folder(DATA_DIR / "broker")),
        "polling_interval": 0.05,
    }

CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_DEFAULT_QUEUE = "background"  # only what a waiting customer needs goes to "chat"
CELERY_IMPORTS = schedule.MODULES
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False  # the sweeper makes up for a lost wake-up
CELERY_WORKER_POOL = "threads"
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
