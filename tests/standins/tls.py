"""A certificate for loopback, and a proxy that puts HTTPS in front of the bot."""

import select
import socket
import socketserver
import ssl
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

ELSEWHERE = "127.1"  # Loopback, in a spelling that the bot takes for another machine's name.


def certified(file):
    """Writes a self-signed certificate with its key, and returns a server's context for it."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=Loopback")
    hosts = x509.SubjectAlternativeName([x509.DNSName(ELSEWHERE), x509.IPAddress(ip_address("127.0.0.1"))])
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    certificate = draft.add_extension(hosts, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(certificate.public_bytes(pem) + secret)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)
    return context


@contextmanager
def https_proxy(context, backend_port):
    """Yields the proxy's address. It adds no forwarding headers, so the bot has only PUBLIC_URL to go by."""

    def relay(connection, *_):
        with (
            suppress(OSError),
            context.wrap_socket(connection, server_side=True) as front,
            socket.create_connection(("127.0.0.1", backend_port())) as back,
        ):
            while True:
                source = select.select([front, back], [], [])[0][0]
                if not (data := source.recv(65536)):
                    return
                (back if source is front else front).sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), relay) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"https://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
