"""Gunicorn's settings. WEB_CONCURRENCY, which it reads itself, is the number of processes."""

from gunicorn.glogging import Logger

from config.settings import LOGGING


class ErrorsOnly(Logger):
    access_log_enabled = False  # or it would write a line for each poll, only to drop it


threads = 8
graceful_timeout = 3
keepalive = 20  # longer than an idle chat's pause between polls
worker_connections = 4000
control_socket_disable = True
logconfig_dict, logger_class = LOGGING, ErrorsOnly
