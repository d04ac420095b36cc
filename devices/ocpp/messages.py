"""What chargers send, read loosely: many add fields or bend the schemas, and a refused message is resent forever."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel

from devices.payload import PayloadError, number, printable
from devices.profile import CURRENT, ENERGY, POWER

ENERGY_REGISTER, POWER_DRAWN, CURRENT_DRAWN = "Energy.Active.Import.Register", "Power.Active.Import", "Current.Import"
QUANTITIES = {ENERGY_REGISTER: (ENERGY, "Wh"), POWER_DRAWN: (POWER, "W"), CURRENT_DRAWN: (CURRENT, "A")}
PHASES = ("L1", "L2", "L3")


def _moment(given: object) -> datetime | None:
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(str(given))
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    return None


Moment = Annotated[datetime | None, BeforeValidator(_moment)]
Text = Annotated[str, BeforeValidator(lambda given: printable(str(given)) if isinstance(given, str | int) else "")]
Identifier = Annotated[int, Field(ge=-(2**31), lt=2**31)]


class Incoming(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True)


class Authorize(Incoming):
    id_tag: Text


class StatusNotification(Incoming):
    connector_id: Identifier
    status: Text
    error_code: Text = ""
    timestamp: Moment = None


class StartTransaction(Incoming):
    connector_id: Identifier
    id_tag: Text = ""
    meter_start: Any = None
    timestamp: Moment = None


class StopTransaction(Incoming):
    transaction_id: int | None = None
    meter_stop: Any = None
    reason: Text = ""
    timestamp: Moment = None


class Sample(Incoming):
    value: Any = None
    measurand: Text = ""
    unit: Text = ""
    phase: Text = ""


class MeterValue(Incoming):
    timestamp: Moment = None
    sampled_value: list[Sample] = Field(default_factory=list)


class MeterValues(Incoming):
    connector_id: Identifier
    transaction_id: Identifier | None = None
    meter_value: list[MeterValue] = Field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Reading:
    energy_kwh: float | None = None
    power_kw: float | None = None
    currents_a: tuple[float, ...] | None = None


def read_samples(samples: Iterable[Sample], *, phases: int, voltage: float) -> Reading:
    found: dict[str, dict[str, float]] = {measurand: {} for measurand in QUANTITIES}
    for sample in samples:
        measurand = sample.measurand or ENERGY_REGISTER
        if (value := _value(sample, measurand)) is not None:
            found[measurand][sample.phase.removesuffix("-N")] = value
    amps, power_kw = found[CURRENT_DRAWN], _total(found[POWER_DRAWN])
    currents_a = None
    if "L1" in amps:
        currents_a = tuple(amps.get(phase, 0.0) for phase in PHASES)
    elif "" in amps and phases == 1:  # on three phases, a lone current may be their sum or their mean
        currents_a = (amps[""],)
    if power_kw is None and currents_a:
        power_kw = round(sum(currents_a) * voltage / 1000, 3)
    return Reading(_total(found[ENERGY_REGISTER]), power_kw, currents_a)


def _value(sample: Sample, measurand: str) -> float | None:
    if measurand not in QUANTITIES:
        return None
    quantity, usual_unit = QUANTITIES[measurand]
    try:
        value = round(number(sample.value) * dict(quantity.units)[sample.unit or usual_unit], 6)
    except PayloadError, KeyError:
        return None
    return value if quantity.low <= value <= quantity.high else None


def _total(by_phase: Mapping[str, float]) -> float | None:
    parts = [by_phase[phase] for phase in PHASES if phase in by_phase]
    return by_phase.get("", round(sum(parts), 6) if parts else None)


def read_configuration(answer: Mapping[str, Any] | None) -> dict[str, str]:
    entries = (answer or {}).get("configurationKey")
    return {
        printable(str(entry.get("key"))).lower(): printable(str(entry.get("value"))).lower()
        for entry in (entries if isinstance(entries, list) else ())
        if isinstance(entry, dict)
    }


class Sequence:
    """Tells a message that was overtaken by a later one. A stamp from the future bars nothing."""

    def __init__(self) -> None:
        self._latest: datetime | None = None

    def admits(self, stamp: datetime | None, now: datetime) -> bool:
        if stamp and self._latest and stamp < self._latest <= now:
            return False
        self._latest = min(stamp, now.replace(microsecond=0)) if stamp else self._latest
        return True
