"""A current limit as the charging profile that a given charger takes."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Self

from devices.ocpp.options import OcppOptions
from devices.ocpp.rpc import Payload

CONFIGURATION_KEYS = (
    "ChargingScheduleAllowedChargingRateUnit",
    "ChargeProfileMaxStackLevel",
    "ChargingScheduleMaxPeriods",
    "ConnectorSwitch3to1PhaseSupported",
    "NumberOfConnectors",
)
HEAD_START_S = 60  # a schedule that begins in the charger's future limits nothing
WATCHDOG_S = 300


@dataclass(frozen=True, slots=True)
class Limit:
    current_a: float  # 0 pauses
    phases: int | None = None


@dataclass(frozen=True, slots=True)
class Dialect:
    connector: int
    stack_level: int
    relative: bool
    in_watts: bool
    switches_phases: bool
    watchdog: bool
    hold_s: float | None

    @classmethod
    def of(cls, options: OcppOptions, configuration: Mapping[str, str], *, fuse_depends: bool) -> Self:
        units, highest, periods, can_switch, _ = (configuration.get(key.lower(), "") for key in CONFIGURATION_KEYS)
        reported_level = int(highest) if highest.isdecimal() and len(highest) < 10 else 0
        relative = options.profile_kind == "Relative"
        watchdog = fuse_depends if options.watchdog is None else options.watchdog
        return cls(
            connector=options.connector,
            stack_level=reported_level if options.stack_level is None else options.stack_level,
            relative=relative,
            in_watts=options.rate_unit == "W" if options.rate_unit else units in ("power", "w"),
            switches_phases=options.phase_switching and can_switch != "false",
            watchdog=watchdog and not relative and periods != "1" and options.pause_with == "profile",
            hold_s=None if fuse_depends or watchdog else options.hold_min * 60,
        )

    def profile(self, limit: Limit, now: datetime, *, wired_phases: int, voltage: float) -> Payload:
        phases = limit.phases or wired_phases
        rate = int(limit.current_a * voltage * phases) if self.in_watts else round(limit.current_a, 1)
        # Without numberPhases a charger assumes three, and would share out the watts of one among them.
        shape = {"numberPhases": phases} if limit.phases or self.in_watts else {}
        periods = [{"startPeriod": 0, "limit": rate, **shape}]
        if self.watchdog and rate:
            periods.append({"startPeriod": HEAD_START_S + WATCHDOG_S, "limit": 0, **shape})
        start = {} if self.relative else {"startSchedule": stamp(now - timedelta(seconds=HEAD_START_S))}
        end = {"validTo": stamp(now + timedelta(seconds=self.hold_s))} if self.hold_s and not rate else {}
        schedule = {**start, "chargingRateUnit": "W" if self.in_watts else "A", "chargingSchedulePeriod": periods}
        return {
            "connectorId": self.connector,
            "csChargingProfiles": {
                "chargingProfileId": self.connector,
                "stackLevel": self.stack_level,
                "chargingProfilePurpose": "TxDefaultProfile",
                "chargingProfileKind": "Relative" if self.relative else "Absolute",
                **end,
                "chargingSchedule": schedule,
            },
        }


def stamp(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
