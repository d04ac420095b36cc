"""A charger that is made of entities. With `at_home`, it is a car's own switch."""

import math
from collections.abc import Sequence

from devices.config import ChargerDeviceConfig
from devices.contracts import Abilities, ChargerState, SetPoint
from devices.driver import Context
from devices.home_assistant.actions import Action, Actions, on_entity, press
from devices.home_assistant.connection import Connection
from devices.home_assistant.entities import CURRENT_A, ENERGY_KWH, POWER_KW
from devices.home_assistant.options import SELECTS, ChargerOptions
from devices.reconciler import DRAWING_KW, LEAST_CURRENT_A, Habits, Part, Readback, Reconciler
from devices.setting import TRIES_BEFORE_REFUSING
from devices.watched import Alarm

POLLED_EVERY_S = 100.0  # integrations that go through a maker's cloud are this slow
PATIENCE_S = 60.0  # a restart of Home Assistant is no outage


class EntityCharger:
    """The port of a `Reconciler`, and the source of its reports."""

    def __init__(
        self, connection: Connection, options: ChargerOptions, config: ChargerDeviceConfig, context: Context
    ) -> None:
        self._options, self._config, self._ticker = options, config, context.ticker
        self._actions = Actions(connection, context.name)
        self._entities = connection.watch(options.entity_ids(), lambda _: self._report())
        self._alarm = Alarm(context.ticker, self._report)
        self._lost_at: float | None = context.ticker.time()
        self._follows_car = bool(options.at_home or options.start)  # so a full car reads as switched off
        self._starts = 0  # sent since the last stop, unplugging or charge
        abilities = Abilities(
            current_step_a=1.0 if options.current else None,
            senses_plug=bool(options.plugged),
            measures_power=bool(options.power),
            power_lag_s=POLLED_EVERY_S,
        )
        habits = Habits(
            confirm_s=options.confirm_s or (120 if options.at_home else 15),
            least_current_a=min(LEAST_CURRENT_A, config.min_current_a),
            current_while_off=not options.at_home,
            is_car=self._follows_car,
        )
        self.charger = Reconciler(self, config, context, abilities, habits)

    def start(self) -> None:
        self._report()

    async def stop(self) -> None:
        self._alarm.cancel()
        self.charger.close()
        await self._actions.flush()

    def send(self, target: SetPoint, parts: Sequence[Part]) -> None:
        for part in parts:
            if part == "enabled":
                send = self._actions.send if target.enabled else self._actions.send_first
                send(part, self._switching(target.enabled))
                self._starts = self._starts + 1 if target.enabled else 0
                if self._follows_car:
                    self._alarm.ring_by(self._ticker.time())
            elif self._options.current:
                self._actions.send(part, on_entity(self._options.current, "set_value", value=target.current_a))

    def hand_back(self) -> None:
        self._actions.send("enabled", self._switching(True))

    def _switching(self, enabled: bool) -> Action:
        options = self._options
        if options.switch is None:
            return press(str(options.start if enabled else options.stop))
        state = options.on_state if enabled else options.off_state
        if options.switch.split(".")[0] not in SELECTS:
            return on_entity(options.switch, f"turn_{state.lower()}")
        entity = self._entities.get(options.switch)
        offered = entity.attributes.get("options", ()) if entity else ()
        spelled = next((option for option in offered if str(option).casefold() == state.casefold()), state)
        return on_entity(options.switch, "select_option", option=spelled)

    def _report(self) -> None:
        options, now = self._options, self._ticker.time()
        if self._entities.get(options.switch or options.charging or options.power) is None:
            self._lost_at = now if self._lost_at is None else self._lost_at
            if now < self._lost_at + PATIENCE_S:
                self._alarm.ring_by(self._lost_at + PATIENCE_S)
            else:
                self.charger.report(ChargerState(reachable=False), {}, hands_off=bool(options.at_home))
            return
        if self._lost_at is not None and self.charger.state.reachable is not None:
            self.charger.upset()
        self._lost_at = None
        state, at_home = self._state(), self._entities.at_home(options.at_home)
        away = bool(options.at_home) and not at_home
        if state.enabled or state.plugged is False or away:
            self._starts = 0
        elif self._follows_car and self._starts > TRIES_BEFORE_REFUSING:
            state = state._replace(enabled=True)  # power is on offer, for all we can tell, and the car takes none
        readback = self._readback(state)
        if away:  # it may be at a public charger, which is none of our business
            state = ChargerState(reachable=True, plugged=at_home, enabled=at_home, charging=at_home)
        no_car = state.plugged is False and self._follows_car
        self.charger.report(state, readback, ceiling_a=self._ceiling_a(), hands_off=away or no_car)

    def _state(self) -> ChargerState:
        options, entities = self._options, self._entities
        power_kw, charging = entities.measure(options.power, POWER_KW), options.flag(entities, "charging")
        if charging is None and power_kw is not None:
            charging = power_kw > DRAWING_KW
        currents_a = entities.per_phase_a(options.currents) if len(options.currents) >= self._config.phases else None
        state = ChargerState(
            reachable=True,
            plugged=options.flag(entities, "plugged"),
            enabled=self._switch_position() if options.switch else charging,
            charging=charging,
            current_limit_a=entities.measure(options.current, CURRENT_A),
            power_kw=None if power_kw is None else max(0.0, power_kw),
            currents_a=currents_a,
            energy_total_kwh=entities.measure(options.energy, ENERGY_KWH),
            fault="reported by Home Assistant" if options.flag(entities, "fault") else None,
        )
        return state._replace(charging=False) if charging is None and state.enabled is False else state

    def _switch_position(self) -> bool | None:
        """None for a select's other options, which leave charging to the device."""
        options = self._options
        positions = {options.on_state.casefold(): True, options.off_state.casefold(): False}
        return positions.get(self._entities.word(options.switch) or "")

    @staticmethod
    def _readback(state: ChargerState) -> Readback:
        if state.current_limit_a is None:
            return {"enabled": state.enabled}
        return {"enabled": state.enabled, "current_a": state.current_limit_a}

    def _ceiling_a(self) -> float | None:
        entity = self._entities.get(self._options.current)
        most = entity.attributes.get("max") if entity else None
        return most if isinstance(most, int | float) and 0 < most < math.inf else None
