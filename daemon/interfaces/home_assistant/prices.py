"""Prices from a Home Assistant integration: the attributes of its entities, or the answers of its action."""

from daemon.interfaces.core import Core
from daemon.tariffs.home_assistant import ACTION_INTERVAL, action_requests
from daemon.tariffs.updater import PriceUpdater
from devices.home_assistant.connection import Connection
from devices.home_assistant.session import HomeAssistantError

RETRY_S = 120.0  # after a restart, an integration may still be loading
NO_ENTITY = "Home Assistant's price entity is missing or unavailable; check tariff.entity."


def follow_entities(connection: Connection, entity_ids: tuple[str, ...], updater: PriceUpdater) -> None:
    def offer(_: set[str]) -> None:
        if not (found := list(filter(None, map(entities.get, entities.ids)))) and entities.connected:
            updater.report(NO_ENTITY)
        for entity in found:
            updater.offer_document(entity.attributes)

    entities = connection.watch((entity_id.strip().lower() for entity_id in entity_ids), offer)


async def ask_action(core: Core, connection: Connection, updater: PriceUpdater) -> float:
    """Say how long until it should be asked again."""
    tariff = core.config.tariff
    for index, data in enumerate(action_requests(tariff, core.clock.now(), core.config.home.timezone)):
        try:
            updater.offer_document(await connection.session.act(tariff.action or "", data, answers=True))
        except HomeAssistantError as error:
            if index == 0:  # a later day may merely be unpublished
                updater.report(f"{tariff.action} gave no prices. {error}")
                return RETRY_S
    return ACTION_INTERVAL.total_seconds()
