"""Short ways to write to the shop by mail, and real mail servers on loopback."""

import grp
import os
import pwd
import shutil
import tempfile
from contextlib import contextmanager
from email.message import EmailMessage
from email.utils import make_msgid
from pathlib import Path

from aiosmtpd.controller import Controller
from imap_tools import MailBoxUnencrypted

from agent.channels.terminal import ingest
from tests.support.servers import Service, eventually, free_port, listens, program
from tests.support.shop import ALEX

SHOP = "help@shop.example"
PASSWORD = "p@ss/word"
DOVECOT = """\
base_dir = {root}/run
state_dir = {root}/state
log_path = {root}/log
listen = 127.0.0.1
protocols = imap
ssl = no
disable_plaintext_auth = no
auth_failure_delay = 0
first_valid_uid = 1
default_login_user = {user}
default_internal_user = {user}
default_internal_group = {group}
mail_location = maildir:{root}/mail/%u
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={root}/mail/%u
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
}}
"""


def compose(text, subject="A question", sender=ALEX, *, answering=None, **headers):
    """`answering` is a mail of the shop's, which this one then answers as a mail program would."""
    mail = EmailMessage()
    fields = {"From": sender, "To": SHOP, "Subject": subject, "Message-ID": make_msgid(domain="x")}
    if answering is not None:
        theirs = answering.message() if hasattr(answering, "message") else answering
        fields |= {"To": theirs["Reply-To"], "In-Reply-To": theirs["Message-ID"]}
    for name, value in (fields | {k.replace("_", "-"): v for k, v in headers.items()}).items():
        if value is not None:
            mail[name] = value
    mail.set_content(text)
    return mail


def write(*args, **options):
    return ingest(compose(*args, **options).as_bytes())


@contextmanager
def imap_server():
    """Dovecot, unprivileged. Any name logs in with `PASSWORD`, and has a mailbox."""
    dovecot, port = program("dovecot", also_in=["/usr/sbin"]), free_port()
    account = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
    user, group = account.pw_name, grp.getgrgid(account.pw_gid).gr_name
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        config = Path(root, "dovecot.conf")
        values = {"root": root, "user": user, "group": group, "password": PASSWORD, "port": port}
        config.write_text(DOVECOT.format(**values))
        shutil.chown(root, user)
        as_user = {"user": user, "group": group, "extra_groups": []} if os.geteuid() == 0 else {}
        with Service([dovecot, "-F", "-c", config], cwd=root, **as_user):
            eventually(lambda: listens(port), 20)
            yield port


def mailbox_of(address, imap_port):
    return MailBoxUnencrypted("127.0.0.1", imap_port, 20).login(address, PASSWORD)


@contextmanager
def smtp_server(imap_port):
    """It puts each mail in its recipient's mailbox, and ignores a +suffix as servers do."""

    class Delivery:
        async def handle_DATA(self, server, session, envelope):
            for recipient in envelope.rcpt_tos:
                name, _, domain = recipient.partition("@")
                with mailbox_of(f"{name.partition('+')[0]}@{domain}", imap_port) as mailbox:
                    mailbox.append(envelope.content)
            return "250 OK"

    controller = Controller(Delivery(), "127.0.0.1", free_port(), server_hostname="localhost")
    controller.start()
    try:
        yield controller.port
    finally:
        controller.stop()
