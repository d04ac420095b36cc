import asyncio
import csv
import ssl
from contextlib import asynccontextmanager
from datetime import datetime
from email import message_from_bytes, policy

import pytest
import trustme
from aiosmtpd.smtp import SMTP, AuthResult

from daemon.store.history import Charge, save_charge
from tests.support.extensions import BERLIN, MODEL, extended, llm
from tests.support.model_server import ModelServer, call

NOTE = {"to": "boss", "subject": "Costs", "body": "Hello."}


class Postbox:
    def __init__(self):
        self.received = []
        self.answer = "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802 (aiosmtpd's name)
        mail = message_from_bytes(envelope.content, policy=policy.default)
        self.received.append((envelope.rcpt_tos, mail))
        return self.answer


@asynccontextmanager
async def mail_server(settings='security = "none"', listen_with=None, **options):
    postbox, loop = Postbox(), asyncio.get_running_loop()
    server = await loop.create_server(
        lambda: SMTP(postbox, hostname="test", **options), "127.0.0.1", 0, ssl=listen_with
    )
    async with server:
        postbox.config = (
            f'[plugins.email]\nhost = "127.0.0.1"\nport = {server.sockets[0].getsockname()[1]}\n{settings}\n'
            'sender = "me@example.org"\ncontacts = { boss = "boss@example.com" }\n'
        )
        yield postbox


@pytest.fixture
async def postbox():
    async with mail_server() as running:
        yield running


@pytest.fixture
def certified(tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    return context


async def record(home, *charges):
    def charge(plug_in, energy_kwh, cost, car):
        start = datetime.fromisoformat(plug_in).replace(tzinfo=BERLIN)
        return save_charge(Charge("garage", car, start, start, energy_kwh, cost, cost, 0, 0))

    await home.core.database.write(charge(*each) for each in charges)


async def test_the_copilot_asks_drafts_revises_and_sends_only_after_approval(tmp_path, postbox):
    draft = {"to": "ada@example.com", "subject": "Charging costs", "costs": "last_month"}
    script = (
        call("email.send", draft | {"to": "my manager"}),
        "What is your manager's address?",
        call("email.send", draft | {"body": "Here they are."}),
        call("email.send", draft | {"body": "Gr\u00fc\u00dfe!"}),
    )
    async with ModelServer(*script) as server, extended(tmp_path, llm(server) + postbox.config) as home:
        await record(
            home,
            ("2026-11-30T23:30", 5, 1, None),
            ("2026-12-01T00:30", 10, 1.2, "=1+1"),
            ("2026-12-31T23:30", 20.5, 2.4, None),
            ("2027-01-01T00:30", 5, 1, None),
        )
        replies = []
        for text in ("Send my manager last month's charging costs", "ada@example.com", "Write it in German"):
            replies.append((await home.service.chat.answer(text, "talk")).reply)
        assert replies[0].endswith("What is your manager's address?")
        assert "To ada@example.com with charging-2026-12.csv attached" in replies[1]
        assert not postbox.received
        assert "has been sent" in (await home.service.chat.answer("yes", "talk")).reply
    [(recipients, mail)] = postbox.received
    assert recipients == ["ada@example.com"]
    lines = mail.get_body().get_content().splitlines()
    assert lines == ["Gr\u00fc\u00dfe!", "", "Charging in 2026-12: 2 charges, 30.5 kWh, 3.60 EUR."]
    [attachment] = mail.iter_attachments()
    rows = csv.DictReader(attachment.get_content().splitlines())
    assert [(row["car"], row["cost"]) for row in rows] == [("'=1+1", "1.20"), ("", "2.40")]
    assert not [address for address in ("boss@example.com", "me@example.org") if address in str(server.requests)]


async def test_an_approval_sends_one_email(tmp_path, postbox):
    async with extended(tmp_path, postbox.config) as home:
        for _ in range(2):
            assert (await home.refusal("email.send", MODEL, **NOTE)).code == "approval_required"
        assert (await home.call("email.draft", **NOTE))["body"] == "Hello."
        assert not postbox.received
        await home.approve()
    assert [recipients for recipients, _ in postbox.received] == [["boss@example.com"]]


async def test_text_stays_text(tmp_path, postbox):
    refused = [
        {"subject": "Costs\r\nBcc: other@example.com"},
        {"subject": "Costs\u2028Bcc: other@example.com"},
        {"subject": "=?utf-8?q?a=0ABcc:_other@example.com?="},
        {"to": "ada@example.com, other@example.com"},
        {"to": "ada@example.com\nBcc: other@example.com"},
        {"to": '"boss" <other@example.com>'},
        {"body": "Hello.\U000e0041"},
    ]
    body = "Bcc: other@example.com\n.\nQUIT\n<b>bold</b>"
    async with extended(tmp_path, postbox.config) as home:
        for change in refused:
            assert (await home.refusal("email.send", **NOTE | change)).code == "invalid_arguments"
        await home.call("email.send", to="My Boss", subject="St\u00f6rung: 50 %", body=body)
    [(recipients, mail)] = postbox.received
    assert (recipients, mail["Subject"], mail["Bcc"]) == (["boss@example.com"], "St\u00f6rung: 50 %", None)
    assert (mail.get_content_type(), mail.get_content().splitlines()) == ("text/plain", body.splitlines())


async def test_it_says_what_it_lacks(tmp_path, postbox):
    lacking = {
        "The contacts are: boss": {"to": ""},
        "needs a subject": {"subject": " "},
        "needs a body": {"body": ""},
        "No charges are recorded for 2026.": {"costs": "2026"},
        "a month like 2027-01": {"costs": "2026-13"},
    }
    async with extended(tmp_path, postbox.config) as home:
        for cause, change in lacking.items():
            assert cause in (await home.refusal("email.send", MODEL, **NOTE | change)).message
        assert not home.kernel.approvals.pending


@pytest.mark.parametrize(("password", "sent"), [("right", 1), ("wrong", 0)])
async def test_it_signs_in_over_starttls_by_default(tmp_path, certified, password, sent):
    def check(_server, _session, _envelope, _mechanism, given):
        return AuthResult(success=tuple(given) == (b"me@example.org", b"right"), handled=False)

    options = {"tls_context": certified, "require_starttls": True, "authenticator": check, "auth_required": True}
    async with (
        mail_server(f'password = "{password}"', **options) as postbox,
        extended(tmp_path, postbox.config) as home,
    ):
        if sent:
            await home.call("email.send", **NOTE)
        else:
            assert "refused the username or password" in (await home.refusal("email.send", **NOTE)).message
    assert len(postbox.received) == sent


async def test_tls_needs_a_trusted_certificate(tmp_path, certified, monkeypatch):
    async with mail_server('security = "tls"', certified) as postbox, extended(tmp_path, postbox.config) as home:
        await home.call("email.send", **NOTE)
        monkeypatch.delenv("SSL_CERT_FILE")
        assert "cannot be trusted" in (await home.refusal("email.send", **NOTE)).message
    assert len(postbox.received) == 1


async def test_it_never_falls_back_to_plain_text(tmp_path):
    async with mail_server("") as postbox, extended(tmp_path, postbox.config) as home:
        assert "does not offer the encryption" in (await home.refusal("email.send", **NOTE)).message
    assert not postbox.received


async def test_a_refusal_is_reported_without_the_servers_words(tmp_path, postbox):
    postbox.answer = "554 me@example.org is over quota"
    async with extended(tmp_path, postbox.config) as home:
        message = (await home.refusal("email.send", **NOTE)).message
    assert message == "The email was not sent: the mail server refused it with code 554."
