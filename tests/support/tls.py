"""A server that shakes hands under a self-signed certificate for localhost, and hangs up."""

import socketserver
import ssl
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


def _certificate_and_key():
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name, day = x509.Name.from_rfc4514_string("CN=localhost"), timedelta(days=1)
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    draft = draft.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), False)
    pem, layout = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    private = key.private_bytes(pem, layout, serialization.NoEncryption())
    return draft.sign(key, hashes.SHA256()).public_bytes(pem) + private


@contextmanager
def tls_server(file):
    """Writes its certificate to `file`, and gives its port."""
    file.write_bytes(_certificate_and_key())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)

    def shake_hands(connection, *_):
        with suppress(OSError), context.wrap_socket(connection, server_side=True) as secured:
            secured.recv(1000)

    with socketserver.TCPServer(("127.0.0.1", 0), shake_hands) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
