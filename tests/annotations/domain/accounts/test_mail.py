"""Mail through a real SMTP server on this machine, which demands STARTTLS and a password."""

import re
import runpy
import socket
import ssl
from datetime import UTC, datetime, timedelta
from email import message_from_bytes, policy
from ipaddress import ip_address

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from django.test import Client

from annotations.domain.accounts import mail, member_invitations, passwords
from annotations.domain.accounts.projects import create_project
from qgeval.errors import QgevalError
from qgeval.site import settings as site_settings

# aiosmtpd warns of an attribute that it sets itself.
pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")

# On loopback, but not the address for which the settings waive encryption.
HOST = "127.0.0.2"
PASSWORD = "the server's password"


class Inbox(list):
    async def handle_DATA(self, server, session, envelope):
        assert session.ssl and session.authenticated
        self.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"


@pytest.fixture
def certificate(tmp_path):
    """A self-signed certificate for the server, in one file with its key."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=mail")
    now = datetime.now(UTC)
    builder = x509.CertificateBuilder(
        name, name, key.public_key(), 1, now - timedelta(hours=1), now + timedelta(hours=1)
    )
    address = x509.SubjectAlternativeName([x509.IPAddress(ip_address(HOST))])
    signed = builder.add_extension(address, critical=False).sign(key, hashes.SHA256())
    pem, pkcs8 = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    private = key.private_bytes(pem, pkcs8, serialization.NoEncryption())
    path = tmp_path / "server.pem"
    path.write_bytes(signed.public_bytes(pem) + private)
    return path


@pytest.fixture
def serve(certificate, settings, monkeypatch):
    """Starts the server, and sets qgeval up from the variables that an operator would set."""
    servers = []

    def start(*, offers_tls=True, trusted=True, password=PASSWORD):
        with socket.create_server((HOST, 0)) as probe:
            port = probe.getsockname()[1]
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        tls.load_cert_chain(certificate)
        server = Controller(
            Inbox(),
            HOST,
            port,
            tls_context=tls if offers_tls else None,
            require_starttls=offers_tls,
            auth_required=True,
            authenticator=_check_login,
        )
        server.start()
        servers.append(server)
        if trusted:
            monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        variables = {"HOST": HOST, "PORT": str(port), "USER": "qgeval", "PASSWORD": password}
        for name, value in variables.items():
            monkeypatch.setenv(f"QGEVAL_SMTP_{name}", value)
        monkeypatch.setenv("QGEVAL_MAIL_FROM", "ratings@example.org")
        for name, value in runpy.run_path(site_settings.__file__).items():
            if "EMAIL" in name:
                setattr(settings, name, value)
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        return server.handler

    yield start
    for server in servers:
        server.stop()


def _check_login(server, session, envelope, mechanism, login):
    return AuthResult(success=login.password.decode() == PASSWORD, handled=False)


def link_in(letter):
    return re.search(r"http\S+", letter.get_content())[0]


def test_an_invitation_arrives_whole_and_its_link_works(serve, owner):
    inbox, name = serve(), "Avaliação & <تقييم الأسئلة>"
    project = create_project(owner, {"name": name})
    member_invitations.invite_member(owner, project, {"email": "maria@example.org"})
    (letter,) = inbox
    assert (letter["From"], letter["To"]) == ("ratings@example.org", "maria@example.org")
    assert name in letter.get_content()
    assert Client().get(link_in(letter)).status_code == 200


def test_an_address_is_confirmed_and_a_password_reset_by_mail(serve, owner, signed_in):
    inbox = serve()
    passwords.propose_address(owner, "owner@example.org")
    signed_in.get(link_in(inbox[0]))
    browser = Client()
    browser.post("/sign-in/reset/", {"who": "owner@example.org"})
    mail.background.submit(int).result()
    new_password = dict.fromkeys(("new_password1", "new_password2"), "another long phrase")
    browser.post(browser.get(link_in(inbox[1])).url, new_password)
    assert Client().login(username="owner", password="another long phrase")


@pytest.mark.parametrize("fault", [{"offers_tls": False}, {"trusted": False}, {"password": "x"}])
def test_nothing_is_sent_unencrypted_or_to_an_unproven_server(serve, owner, project, fault):
    inbox = serve(**fault)
    with pytest.raises(QgevalError, match="could not be sent"):
        member_invitations.invite_member(owner, project, {"email": "maria@example.org"})
    assert inbox == []
    assert not project.member_invitations.exists()
