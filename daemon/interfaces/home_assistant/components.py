"""The entities that MQTT discovery announces."""

import hashlib
import re
from collections.abc import Mapping
from typing import Any, get_args

from daemon.control.views import Mode
from daemon.interfaces.topics import Topic

Component = dict[str, Any]
ORIGIN = {"name": "nightwatt"}
IN_PERCENT = ("goal_percent", "min_percent", "fill_percent", "battery")


def slug(name: str) -> str:
    """Safe in topics and ids. Different names stay different."""
    plain = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")
    return name if plain == name else f"{plain}_{hashlib.sha256(name.encode()).hexdigest()[:6]}"


def service_device(base_topic: str) -> dict[str, Any]:
    node = slug(base_topic)
    online = _entity("binary_sensor", "Online", device_class="connectivity", payload_on="online", payload_off="offline")
    return {
        "device": {"identifiers": [node], "name": base_topic, "manufacturer": "nightwatt"},
        "origin": ORIGIN,
        "state_topic": Topic.STATUS.under(base_topic),
        # The package's offline alert watches the first entity to get this id.
        "components": {
            "online": online | {"unique_id": f"{node}-online", "default_entity_id": "binary_sensor.nightwatt_online"}
        },
    }


def charger_devices(base_topic: str, charger: str, currency: str, *, has_cars: bool) -> dict[str, dict[str, Any]]:
    """Two messages for one device: before 2026.5, Home Assistant rejects any that holds a time entity."""
    state_topic, plan_topic = Topic.STATE.under(base_topic, charger), Topic.PLAN.under(base_topic, charger)
    device_id = f"{slug(base_topic)}-{slug(charger)}"

    def message(components: Mapping[str, Component]) -> dict[str, Any]:
        return {
            "device": {"identifiers": [device_id], "name": charger, "manufacturer": "nightwatt", "model": "Charger"},
            "origin": ORIGIN,
            "availability_topic": Topic.STATUS.under(base_topic),
            "state_topic": state_topic,
            "components": {key: complete(key, component) for key, component in components.items()},
        }

    def complete(key: str, component: Component) -> Component:
        platform = component["platform"]
        if key in IN_PERCENT and not has_cars:
            return {"platform": platform}  # this removes it; leaving it out would strand it
        entity_id = f"{platform}.{base_topic}_{charger}_{key}"  # Home Assistant makes a slug of it
        orders = {} if platform.endswith("sensor") else {"command_topic": Topic.SET.under(base_topic, charger, key)}
        return component | orders | {"unique_id": f"{device_id}-{key}", "default_entity_id": entity_id}

    ready_by = _entity("time", "Ready by", "value_json.goal.by[11:19] if value_json.goal else None", icon="mdi:alarm")
    return {
        f"charger-{slug(charger)}": message({**_controls(), **_readings(state_topic, plan_topic, currency)}),
        f"times-{slug(charger)}": message({"ready_by": ready_by}),
    }


def _controls() -> dict[str, Component]:
    def level(name: str, value: str, **more: object) -> Component:
        settings = {
            "min": 0,
            "max": 100,
            "unit_of_measurement": "%",
            "mode": "box",
            "icon": "mdi:battery-check",
            **more,
        }
        return _entity("number", name, value, **settings)

    return {
        "mode": _entity("select", "Mode", "value_json.mode", options=list(get_args(Mode)), icon="mdi:ev-station"),
        "start": _entity("button", "Start", icon="mdi:play"),
        "stop": _entity("button", "Stop", icon="mdi:stop"),
        "resume": _entity("button", "Resume", icon="mdi:autorenew"),
        "goal_percent": level("Goal", "value_json.goal.percent if value_json.goal else None"),
        "goal_kwh": level(
            "Goal energy",
            "value_json.goal.energy_kwh if value_json.goal else None",
            max=500,
            step=0.1,
            unit_of_measurement="kWh",
        ),
        "min_percent": level("Reserve", "value_json.limits.min_percent", entity_category="config"),
        "fill_percent": level("Fill when cheap", "value_json.limits.fill_percent", entity_category="config"),
    }


def _readings(state_topic: str, plan_topic: str, currency: str) -> dict[str, Component]:
    def amount(name: str, key: str, unit: str, device_class: str | None, state_class: str, decimals: int) -> Component:
        classes = {"state_class": state_class} | ({"device_class": device_class} if device_class else {})
        shown = {"unit_of_measurement": unit, "suggested_display_precision": decimals}
        return _entity("sensor", name, f"value_json.{key}", **classes, **shown)

    def flag(name: str, value: str, **more: object) -> Component:
        return _entity("binary_sensor", name, f"{{true: 'ON', false: 'OFF'}}.get({value})", **more)

    return {
        "plugged": flag("Plugged in", "value_json.plugged", device_class="plug"),
        "charging": flag("Charging", "value_json.charging", device_class="battery_charging"),
        "off_peak": flag("Off-peak", "value_json.off_peak", icon="mdi:weather-night"),
        "problem": flag(
            "Problem",
            "value_json.reachable is false or value_json.fault is not none or value_json.warnings | count > 0",
            device_class="problem",
            json_attributes_topic=state_topic,
            json_attributes_template="{{ {'warnings': value_json.warnings, 'fault': value_json.fault} | to_json }}",
        ),
        "battery": amount("Battery", "battery_percent", "%", "battery", "measurement", 0),
        "power": amount("Power", "power_kw", "kW", "power", "measurement", 1),
        # Not total_increasing: after a restored backup, that would count the whole total again as a new meter's.
        "energy": amount("Energy", "total_kwh", "kWh", "energy", "total", 1),
        "cost": amount("Cost", "total_cost", currency, "monetary", "total", 2),
        "price": amount("Price", "price", f"{currency}/kWh", None, "measurement", 3) | {"icon": "mdi:cash"},
        "next_start": _entity("sensor", "Next start", "value_json.next_start", device_class="timestamp"),
        # A state may have 255 characters at most.
        "reason": _entity("sensor", "Reason", "value_json.reason | truncate(255, leeway=0)", icon="mdi:comment-text"),
        "plan": _entity(
            "sensor",
            "Plan",
            "value_json.message | truncate(255, leeway=0)",
            state_topic=plan_topic,
            json_attributes_topic=plan_topic,
            icon="mdi:calendar-clock",
        ),
    }


def _entity(platform: str, name: str, value: str | None = None, **settings: object) -> Component:
    template = {"value_template": f"{{{{ {value} }}}}"} if value else {}
    return {"platform": platform, "name": name, **template, **settings}
