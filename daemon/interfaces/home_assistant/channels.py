"""Where news goes: Home Assistant's webhook, and an MQTT topic."""

import logging
from zoneinfo import ZoneInfo

import aiohttp

from daemon.agent.notifier import Channel, Notice
from daemon.domain.serialise import jsonable
from daemon.interfaces.topics import Topic
from daemon.interfaces.wire import dump
from devices.contracts import Link
from devices.home_assistant.session import NETWORK_ERRORS, explain

log = logging.getLogger(__name__)

TIMEOUT_S = 10.0
NOT_THERE = (301, 302, 307, 308, 401, 403, 502, 503, 504)  # not 404, which some servers give to a GET alone
UNKNOWN_ID = (
    "Home Assistant does not know the webhook's id. Unless it is still starting, make home_assistant.webhook_url "
    "end in the nightwatt_webhook_id of its secrets.yaml, and switch the automation on."
)


def mqtt_channel(link: Link, base_topic: str, zone: ZoneInfo) -> Channel:
    async def publish(notice: Notice) -> bool:
        return link.publish(Topic.NOTIFY.under(base_topic), dump(jsonable(notice, zone)))

    return publish


class Webhook:
    """Home Assistant answers 200 to an id that it does not know, and it knows none while it is starting.

    Only a GET tells the difference. That leaves a warning in its log, so it is kept for when it matters.
    """

    def __init__(self, url: str, zone: ZoneInfo) -> None:
        self._url, self._zone = url, zone
        self._failing = False

    async def __call__(self, notice: Notice) -> bool:
        problem = await self.problem() if self._failing or notice.urgent else None
        problem = problem or await self._post(notice)
        if problem and not self._failing:
            log.warning("%s News is kept until it works.", problem)
        elif self._failing and not problem:
            log.info("The webhook works again")
        self._failing = bool(problem)
        return not problem

    async def problem(self) -> str | None:
        """Why news would not arrive. This sends none."""
        try:
            response = await self._request("GET")
        except NETWORK_ERRORS as error:
            return _blame(explain(error))
        is_home_assistant = response.headers.get("Referrer-Policy") == "no-referrer" and not response.content_length
        if response.status == 200 and is_home_assistant:
            return UNKNOWN_ID
        if response.status in NOT_THERE:
            return _blame(f"answered with HTTP status {response.status}")
        return None

    async def _post(self, notice: Notice) -> str | None:
        try:
            status = (await self._request("POST", jsonable(notice, self._zone))).status
        except NETWORK_ERRORS as error:
            return _blame(explain(error))
        return None if status < 300 else _blame(f"answered with HTTP status {status}")

    async def _request(self, method: str, body: object = None) -> aiohttp.ClientResponse:
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=TIMEOUT_S)) as client,
            client.request(method, self._url, json=body, allow_redirects=False) as response,
        ):
            return response


def _blame(what_happened: str) -> str:
    return f"The webhook {what_happened}; check home_assistant.webhook_url."
