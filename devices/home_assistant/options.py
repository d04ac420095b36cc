"""Which entity plays which part: the `options` of a device with `profile = "home-assistant"`."""

from collections.abc import Iterator
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from devices.config import DeviceSection
from devices.home_assistant.entities import CURRENT_A, ENERGY_KWH, PERCENT, POWER_KW, Entities, Measure
from devices.home_assistant.names import entity_in

SELECTS = ("select", "input_select")


def _one_or_many(value: object) -> object:
    return (value,) if isinstance(value, str) else value


AnyEntity = Annotated[str, AfterValidator(entity_in())]
Switch = Annotated[str, AfterValidator(entity_in("switch", "input_boolean", *SELECTS))]
Number = Annotated[str, AfterValidator(entity_in("number", "input_number"))]
Button = Annotated[str, AfterValidator(entity_in("button", "input_button", "script"))]
Phases = Annotated[tuple[AnyEntity, ...], Field(max_length=3), BeforeValidator(_one_or_many)]
States = Annotated[tuple[str, ...], BeforeValidator(_one_or_many)]

MEASURES: dict[str, Measure] = {
    "power": POWER_KW,
    "export": POWER_KW,
    "energy": ENERGY_KWH,
    "current": CURRENT_A,
    "currents": CURRENT_A,
    "battery": PERCENT,
    "limit": PERCENT,
}
FLAGS = ("plugged", "charging", "asleep", "preheating", "fault")
_OTHER_PARTS = ("switch", "start", "stop", "wake", "at_home")


class Options(DeviceSection):
    def parts(self) -> list[tuple[str, str]]:
        """Each option that names an entity, with that entity."""
        named = [(part, getattr(self, part, None)) for part in (*_OTHER_PARTS, *MEASURES, *FLAGS)]
        return [(part, one) for part, ids in named if ids for one in ((ids,) if isinstance(ids, str) else ids)]

    def entity_ids(self) -> list[str]:
        return [entity_id for _, entity_id in self.parts()]

    def flag(self, entities: Entities, part: str) -> bool | None:
        return entities.flag(getattr(self, part), getattr(self, f"{part}_states", ()))

    def problems(self, entities: Entities) -> Iterator[str]:
        """Each names the option and not the entity, whose id may hold a VIN."""
        for part, entity_id in self.parts():
            if part in MEASURES:
                entities.measure(entity_id, MEASURES[part])
            elif part in FLAGS:
                self.flag(entities, part)
            if not entities.exists(entity_id):
                yield f"{part}: Home Assistant has no such entity; check its id."
            elif entities.get(entity_id) is None:
                yield f"{part}: it is unavailable; check its integration."
            elif entity_id in entities.problems:
                yield f"{part}: {entities.problems.pop(entity_id)}."


class PlugOptions(Options):
    plugged: AnyEntity | None = None
    """On while the cable is in."""
    plugged_states: States = ()
    """For a status sensor: the states that mean plugged in."""
    charging: AnyEntity | None = None
    """On while current flows."""
    charging_states: States = ()
    """For a status sensor: the states that mean charging."""
    at_home: AnyEntity | None = None
    """A device tracker, or anything that is on while the car is at home."""


class ChargerOptions(PlugOptions):
    switch: Switch | None = None
    """Allows charging."""
    on_state: str = "on"
    """The switch's state, or the select's option, that allows it."""
    off_state: str = "off"
    """The one that forbids it."""
    start: Button | None = None
    """Where there is no switch: a button or script that starts charging."""
    stop: Button | None = None
    """The one that stops it."""
    current: Number | None = None
    """Sets the current per phase, in A."""
    power: AnyEntity | None = None
    """The charging power."""
    energy: AnyEntity | None = None
    """A lifetime energy counter."""
    currents: Phases = ()
    """The measured current of each phase."""
    fault: AnyEntity | None = None
    """On during a fault."""
    fault_states: States = ()
    """For a status sensor: the states that mean a fault."""
    confirm_s: float | None = Field(default=None, ge=1, le=900)
    """How long the entities may take to show a command: 15 by default, and 120 with `at_home`."""

    def problems(self, entities: Entities) -> Iterator[str]:
        yield from super().problems(entities)
        if (select := entities.get(self.switch)) and (offered := select.attributes.get("options")):
            spellings = {str(option).casefold() for option in offered}
            if not {self.on_state.casefold(), self.off_state.casefold()} <= spellings:
                yield f"on_state and off_state must be among: {', '.join(map(str, offered))}."

    @model_validator(mode="after")
    def _can_be_switched(self) -> Self:
        if bool(self.start) != bool(self.stop) or bool(self.switch) == bool(self.start):
            raise ValueError("name either a switch, or both start and stop")
        if self.start and not (self.charging or self.power):
            raise ValueError("start and stop need charging or power, to confirm a command")
        states = {self.on_state.casefold(), self.off_state.casefold()}
        if self.switch and self.switch.split(".")[0] in SELECTS:
            if len(states) < 2 or not {"on_state", "off_state"} <= self.model_fields_set:
                raise ValueError("a select needs two of its options as on_state and off_state")
        elif states != {"on", "off"}:
            raise ValueError("for a switch, one of on_state and off_state is 'on' and the other 'off'")
        return self


class CarOptions(PlugOptions):
    battery: AnyEntity
    """The battery's level in percent."""
    limit: AnyEntity | None = None
    """The car's own charge limit in percent."""
    asleep: AnyEntity | None = None
    """On while the car sleeps."""
    preheating: AnyEntity | None = None
    """On while it heats or cools the cabin."""
    wake: Button | None = None
    """A button or script that wakes it."""


class MeterOptions(Options):
    power: AnyEntity | None = None
    """Import, solar yield or battery discharge."""
    export: AnyEntity | None = None
    """The opposite flow, where that has a sensor of its own."""
    invert: bool = False
    """The sensors count the other way round."""
    currents: Phases = ()
    """The current of each phase, from L1."""
    battery: AnyEntity | None = None
    """A home battery's level in percent."""

    @model_validator(mode="after")
    def _measures_something(self) -> Self:
        if not (self.power or self.currents) or (self.export and not self.power):
            raise ValueError("a meter needs power or currents, and export needs power")
        return self
