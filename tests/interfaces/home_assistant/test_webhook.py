from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from daemon.agent.notifier import Notice
from daemon.interfaces.home_assistant.channels import Webhook
from tests.support.home_assistant import WEBHOOK_ID

NOW = datetime(2027, 1, 12, 17, tzinfo=UTC)
BERLIN = ZoneInfo("Europe/Berlin")


def notice(urgent=False):
    return Notice("a1", "message", 'Say "€" {{ now() }}', NOW, NOW, "garage", urgent)


async def test_news_arrives_as_json(hass):
    assert await Webhook(hass.webhook_url, BERLIN)(notice())
    assert hass.news == [
        {
            "id": "a1",
            "kind": "message",
            "message": 'Say "€" {{ now() }}',
            "at": "2027-01-12T18:00:00+01:00",
            "stale_at": "2027-01-12T18:00:00+01:00",
            "charger": "garage",
            "urgent": False,
            "quiet": False,
        }
    ]
    assert hass.webhook_requests == 1


async def test_the_200_of_a_home_assistant_that_is_still_starting_is_no_delivery(hass, caplog):
    webhook = Webhook(hass.webhook_url, BERLIN)
    await hass.stop()
    assert not await webhook(notice())
    hass.starting = True
    await hass.start()
    assert not await webhook(notice())
    assert not await Webhook(hass.webhook_url, BERLIN)(notice(urgent=True))
    hass.starting = False
    assert await webhook(notice())
    assert len(hass.news) == 1
    assert caplog.text.count("cannot be reached") == 1
    assert WEBHOOK_ID not in caplog.text


async def test_a_wrong_path_is_a_failure(hass, caplog):
    assert not await Webhook(f"{hass.url}/api/webhooks/{WEBHOOK_ID}", BERLIN)(notice())
    assert "HTTP status 404" in caplog.text
