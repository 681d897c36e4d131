import socket
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.db import connection

from agent.deciders.model.client import configured_model
from agent.demo.setup import demo_history_is_due, load_demo, require_no_real_shop
from agent.demo.skills import load_demo_skills, remove_demo_skills
from config import first_login, processes, production
from config.environment import kept_secret
from config.lib.shop_time import shop_time
from config.processes import Process, supervise
from config.production import DEMO_LOGIN


class Command(BaseCommand):
    help = (
        "Migrate, then run the web server, the Celery workers and beat on 127.0.0.1 until stopped."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--demo", action="store_true", help="load a demo shop and staff login")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *, demo: bool, port: int, **options: Any) -> None:
        if demo and settings.DESKHAND_PRODUCTION:
            raise CommandError("--demo adds a login and invented orders. Not in production.")
        require_free(port)
        call_command("migrate", interactive=False, verbosity=0)
        if demo:
            require_no_real_shop()
        environment = processes.environment()
        environment.setdefault("DESKHAND_PUBLIC_URL", f"http://127.0.0.1:{port}")
        login = ""
        wants_history = demo and demo_history_is_due()
        if demo:
            with shop_time():
                load_demo()
            login = demo_login()
            environment["DESKHAND_DEMO"] = "on"
            load_demo_skills(f"http://127.0.0.1:{port}")
            allowed = [*settings.DESKHAND_PRIVATE_HOSTS, f"127.0.0.1:{port}"]
            environment["DESKHAND_PRIVATE_HOSTS"] = ",".join(allowed)
        else:
            remove_demo_skills()
        production.require_safe_settings()
        summary = describe(port, login, demo)
        connection.close()
        children = [
            Process(name, processes.command_line(name, f"127.0.0.1:{port}"), environment)
            for name in processes.PROCESSES
        ]
        history_command = [*processes.MODULE, "django", "resume_demo_history"]
        history = Process("demo history", history_command, environment)
        with ExitStack() as at_exit:

            def once_ready() -> bool:
                is_ready = self.announce(port, summary)
                if is_ready and wants_history:
                    history.start()
                    at_exit.callback(history.child.kill)  # the next start resumes it
                return is_ready

            supervise(children, once_ready)

    def announce(self, port: int, summary: str) -> bool:
        if not is_healthy(port):
            return False
        self.stdout.write(summary)
        self.stdout.flush()
        return True


def describe(port: int, login: str, demo: bool) -> str:
    """Return what is printed once Deskhand runs. With no staff yet, it ends in a new link."""
    address, client = f"http://127.0.0.1:{port}", configured_model()
    model = f"{client.name} ({client.protocol})" if client else "none (playbooks only)"
    shop = f"  Shop    {address}/\n" if demo else ""
    welcome = ""
    if first_login.is_needed():
        outside = settings.DESKHAND_PUBLIC_URL if settings.DESKHAND_PRODUCTION else address
        welcome = (
            f"Make your login with this one-time link:\n\n  {first_login.new_link(outside)}\n\n"
        )
    return (
        f"\nDeskhand is running. Ctrl-C stops it.\n\n{shop}"
        f"  Chat    {address}/chat/\n"
        f"  Staff   {address}/admin/   {login}\n"
        f"  Model   {model}\n"
        f"  Data    {settings.DATA_DIR}\n\n{welcome}"
    )


def require_free(port: int) -> None:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except (OSError, OverflowError) as error:
        raise CommandError(
            f"Cannot listen on port {port} ({error}). Pick another with --port, or PORT= for make."
        ) from error


def is_healthy(port: int) -> bool:
    try:
        with closing(HTTPConnection("127.0.0.1", port, timeout=1)) as web:
            web.request("GET", "/healthz")
            return web.getresponse().status == 200
    except OSError:
        return False


def demo_login() -> str:
    password = kept_secret(settings.DATA_DIR / "demo-password", length=12)
    user = User.objects.filter(username=DEMO_LOGIN).first()
    if user is None:
        User.objects.create_superuser(DEMO_LOGIN, password=password)
    elif not user.check_password(password):
        password = "(the one that you set)"
    return f"username: {DEMO_LOGIN}   password: {password}"
