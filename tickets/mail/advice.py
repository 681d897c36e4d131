"""Says what to change on the Mail page when its server or mailbox fails.

It never quotes the server, which may be any service on the shop's network.
"""

import smtplib
import socket
import ssl
from imaplib import IMAP4

from imap_tools.errors import MailboxFolderSelectError, MailboxLoginError

from tickets.mail.servers import Server, Unusable

PORTS = (
    "Check the port and the security. Sending usually takes 587 with STARTTLS or 465 with SSL/TLS, "
    "and a mailbox 993 with SSL/TLS."
)


def explain(error: BaseException, server: Server) -> str:
    where = f"{server.host} on port {server.port}"
    match error:
        case Unusable():
            return str(error)
        case smtplib.SMTPAuthenticationError() | MailboxLoginError():
            return (
                f"{server.host} refused the user or the password. Check both. Gmail, iCloud and "
                "some others take only an app password, which you make in your account there."
            )
        case MailboxFolderSelectError():
            return f"{server.host} took the sign-in, but did not open the inbox. Check the user."
        case smtplib.SMTPSenderRefused(smtp_code=530):
            return f"{server.host} wants a sign-in first. Check the security, user and password."
        case smtplib.SMTPSenderRefused() | smtplib.SMTPDataError():
            return (
                f"{server.host} refused the mail (code {error.smtp_code}). Check that this user "
                "may send from the sender address."
            )
        case smtplib.SMTPRecipientsRefused():
            return (
                f"{server.host} refused the recipient, {', '.join(error.recipients)}. If that "
                "address is right, check the user and the password."
            )
        case smtplib.SMTPNotSupportedError() if "AUTH" in str(error):
            return (
                f"{where} offers no sign-in. Choose STARTTLS or SSL/TLS, or empty the user if "
                "this server needs none."
            )
        case smtplib.SMTPNotSupportedError() | IMAP4.abort() if "TLS" in str(error):
            return f"{where} does not offer STARTTLS. {PORTS}"
        case ssl.SSLCertVerificationError():
            return (
                f"The certificate of {server.host} was not accepted. Check that the host is the "
                "name that your provider gives."
            )
        case ssl.SSLError():
            return f"No encrypted connection could be made to {where}. {PORTS}"
        case socket.gaierror() | UnicodeError():
            return f"No server is called {server.host}. Check the spelling of the host."
        case ConnectionRefusedError():
            return f"Nothing answers at {where}. Check the host and the port."
        case OSError() if isinstance(error, TimeoutError) or "timed out" in str(error):
            return f"{where} did not answer in time. {PORTS}"
        case OSError(errno=int()):
            return f"The connection to {where} failed. Check the host and the port."
    return f"{where} did not answer as this kind of mail server does. {PORTS}"
