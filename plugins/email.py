"""Email that a model drafts and the user approves. The figures and the attachment come from code."""

import asyncio
import re
import smtplib
import ssl
import unicodedata
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import make_msgid
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, SecretStr, model_validator

from daemon.api import Call, Host, NightwattError, Section, charges_csv, function

ADDRESS = re.compile(r"(?!.*=\?)[\w+'=-]+(\.[\w+'=-]+)*@[a-z0-9-]+(\.[a-z0-9-]+)+", re.ASCII | re.IGNORECASE)
PORTS = {"starttls": 587, "tls": 465, "none": 25}
SOCKET_TIMEOUT_S = 15
MOST_CHARGES = 10_000


def _address(text: str) -> str:
    if len(text) > 254 or not ADDRESS.fullmatch(text.strip()):
        raise ValueError("should be one address, like name@example.org")
    return text.strip()


def _visible(text: str) -> str:
    """The user approves what they can see."""
    text = text.replace("\r\n", "\n").strip()
    if any(unicodedata.category(sign) in ("Cc", "Cf", "Cs") and sign not in "\n\t\u200c\u200d" for sign in text):
        raise ValueError("should hold no control or invisible characters")
    return text


def _one_line(text: str) -> str:
    if len(text.splitlines()) > 1 or "=?" in text:
        raise ValueError("should be one line of plain text")
    return text


Address = Annotated[str, AfterValidator(_address)]
Subject = Annotated[str, Field(max_length=150), AfterValidator(_visible), AfterValidator(_one_line)]
Body = Annotated[str, Field(max_length=3000), AfterValidator(_visible)]
Recipient = Annotated[str, "An address or a contact's name"]
Costs = Annotated[str | None, "Adds totals and a CSV for last_month, this_month, YYYY-MM or YYYY"]


class EmailSettings(Section):
    host: Annotated[str, Field(pattern=r"^[A-Za-z0-9_.:-]+$")]
    """The SMTP server."""
    sender: Address
    """The address that mail comes from."""
    security: Literal["starttls", "tls", "none"] = "starttls"
    """How the connection is encrypted; on port 465 the default is tls. Certificates are always checked."""
    port: Annotated[int, Field(ge=1, le=65535)] | None = None
    """By default 587, 465 or 25, according to security."""
    username: str | None = None
    """For signing in; by default the sender."""
    password: SecretStr | None = None
    """Without one, nightwatt does not sign in."""
    contacts: dict[str, Address] = Field(default_factory=dict)
    """Addresses by name. A model learns the names alone."""

    @model_validator(mode="after")
    def _keeps_the_password_safe(self) -> Self:
        if self.password and self.security == "none" and self.host not in ("localhost", "127.0.0.1", "::1"):
            raise ValueError("a password is never sent unencrypted; set security to starttls or tls")
        return self

    @property
    def encryption(self) -> str:
        return "tls" if self.port == PORTS["tls"] and "security" not in self.model_fields_set else self.security


@dataclass(frozen=True, slots=True)
class Draft:
    to: str
    subject: str
    body: str
    attachment: str | None
    message: str


class Email:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._settings = host.settings(EmailSettings)

    @function(user_only=True)  # a model's draft is its call of send, which the user reads before approving
    async def draft(
        self, to: Recipient = "", subject: Subject = "", body: Body = "", costs: Costs = None, car: str | None = None
    ) -> Draft:
        """Show an email as it would be sent."""
        return (await self._compose(to, subject, body, costs, car))[0]

    @function(acts=True, timeout_s=10 * SOCKET_TIMEOUT_S)
    async def send(
        self,
        call: Call,
        to: Recipient = "",
        subject: Subject = "",
        body: Body = "",
        costs: Costs = None,
        car: str | None = None,
    ) -> Draft:
        """Draft an email, sent once the user approves. To revise, call again. Never guess an address."""
        draft, mail = await self._compose(to, subject, body, costs, car)
        call.declare_risk(f"This sends an email. {draft.message}")
        await asyncio.to_thread(_deliver, self._settings, mail)
        return Draft(draft.to, draft.subject, draft.body, draft.attachment, f"The email to {draft.to} has been sent.")

    async def _compose(
        self, to: str, subject: str, body: str, costs: str | None, car: str | None
    ) -> tuple[Draft, EmailMessage]:
        name, address = self._recipient(to.strip())
        if not subject or not (body or costs):
            raise NightwattError(f"The email needs a {'body' if subject else 'subject'}.", code="invalid_arguments")
        totals, attachment, table = await self._costs(costs, car) if costs else ("", None, "")
        text = f"{body}\n\n{totals}".strip()
        mail = EmailMessage(SMTP.clone(cte_type="7bit"))
        mail["From"], mail["To"], mail["Subject"] = self._settings.sender, address, subject
        mail["Date"] = self._host.clock.now().astimezone(self._host.zone)
        mail["Message-ID"] = make_msgid(domain=self._settings.sender.partition("@")[2])
        mail.set_content(text)
        if attachment:
            mail.add_attachment(table.encode(), "text", "csv", filename=attachment, params={"charset": "utf-8"})
        attached = f" with {attachment} attached" if attachment else ""
        return Draft(name, subject, text, attachment, f"To {name}{attached}. Subject: {subject}\n\n{text}\n"), mail

    def _recipient(self, to: str) -> tuple[str, str]:
        contacts = self._settings.contacts
        for name, address in contacts.items():
            if name.casefold() in (to.casefold(), to.casefold().removeprefix("my ").removeprefix("the ")):
                return name, address
        with suppress(ValueError):
            return to, _address(to)
        known = f" The contacts are: {', '.join(contacts)}." if contacts else ""
        raise NightwattError(f"Who is it for? I need one email address.{known}", code="invalid_arguments")

    async def _costs(self, period: str, car: str | None) -> tuple[str, str, str]:
        host = self._host
        start, end, label = _period(period, host.clock.now().astimezone(host.zone))
        history = await host.charging.history(start, end, None, car, MOST_CHARGES + 1)
        charges = sorted(history.charges, key=lambda charge: charge.plug_in)
        if not charges:
            raise NightwattError(f"No charges are recorded for {label}.", code="not_found")
        if len(charges) > MOST_CHARGES:
            raise NightwattError(f"{label} has over {MOST_CHARGES} charges; choose a month or a car.", code="too_large")
        energy_kwh = sum(charge.energy_kwh for charge in charges)
        cost = sum(round(charge.cost, 2) for charge in charges)  # as the attachment's rows add up
        count = f"{len(charges)} charge{'s' * (len(charges) != 1)}"
        totals = f"Charging in {label}: {count}, {energy_kwh:.1f} kWh, {host.money(round(cost, 2))}."
        return totals, f"charging-{label}.csv", charges_csv(charges, host.zone, host.currency)


def _period(text: str, now: datetime) -> tuple[datetime, datetime, str]:
    words = text.strip().lower().replace(" ", "_")
    months = 1
    if words in ("this_month", "last_month"):
        first = now.year * 12 + now.month - 1 - (words == "last_month")
    elif match := re.fullmatch(r"(20\d\d)(?:-(0?[1-9]|1[0-2]))?", words, re.ASCII):
        first, months = int(match[1]) * 12 + int(match[2] or 1) - 1, 1 if match[2] else 12
    else:
        message = "costs should be last_month, this_month, a month like 2027-01 or a year."
        raise NightwattError(message, code="invalid_arguments")
    start, end = (datetime(month // 12, month % 12 + 1, 1, tzinfo=now.tzinfo) for month in (first, first + months))
    return start, end, f"{start:%Y-%m}" if months == 1 else f"{start:%Y}"


def _deliver(settings: EmailSettings, mail: EmailMessage) -> None:
    """The server's own words stay out of every message, because they may quote an account."""
    encryption, context = settings.encryption, ssl.create_default_context()
    place = settings.host, settings.port or PORTS[encryption], settings.sender.partition("@")[2]
    handing_over = False
    try:
        if encryption == "tls":
            server: smtplib.SMTP = smtplib.SMTP_SSL(*place, timeout=SOCKET_TIMEOUT_S, context=context)
        else:
            server = smtplib.SMTP(*place, timeout=SOCKET_TIMEOUT_S)
        with closing(server):
            if encryption == "starttls":
                server.starttls(context=context)
            if settings.password:
                server.login(settings.username or settings.sender, settings.password.get_secret_value())
            server.ehlo_or_helo_if_needed()
            handing_over = True
            server.send_message(mail)
            with suppress(OSError):
                server.quit()
    except (OSError, UnicodeError) as error:
        raise NightwattError(_explain(error, handing_over), code="unavailable") from None


def _explain(error: Exception, handing_over: bool) -> str:
    match error:
        case smtplib.SMTPAuthenticationError():
            cause = "refused the username or password"
        case smtplib.SMTPRecipientsRefused():
            cause = "refused the recipient"
        case smtplib.SMTPResponseException():
            cause = f"refused it with code {error.smtp_code}"
        case smtplib.SMTPNotSupportedError():
            cause = "does not offer the encryption or sign-in that [plugins.email] asks for"
        case ssl.SSLCertVerificationError():
            cause = "has a certificate that cannot be trusted"
        case UnicodeError():
            cause = "needs a valid host name, and a username and password in ASCII"
        case _ if handing_over:
            return "The mail server broke off. The email may have been sent or not; check before sending it again."
        case _:
            cause = "cannot be reached; check host, port and security in [plugins.email]"
    return f"The email was not sent: the mail server {cause}."


def create(host: Host) -> Email | None:
    return Email(host) if host.raw_settings else None
