"""The `[solar.forecast]` table."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, SecretStr

from daemon.domain.section import Section
from daemon.tariffs.config import WebAddress

_COMPASS = ("n", "ne", "e", "se", "s", "sw", "w", "nw")


def _bearing(value: object) -> object:
    if isinstance(value, str):
        word = value.lower().replace("-", "").replace(" ", "")
        for name in ("north", "east", "south", "west"):
            word = word.replace(name, name[0])
        if word in _COMPASS:
            return 45 * _COMPASS.index(word)
    try:
        degrees = float(str(value).strip().removesuffix("°"))
    except ValueError:
        degrees = 0
    # Forecast services count from the south, so 0 or -90 would be meant one way and read another.
    if not 0 < degrees <= 360:
        raise ValueError('write a direction, such as "south-west", or compass degrees: east is 90 and south 180')
    return degrees


def _degrees_up_to(limit: int) -> BeforeValidator:
    def check(value: object) -> SecretStr:
        text = value.get_secret_value() if isinstance(value, SecretStr) else str(value)
        try:
            degrees = float(text.replace(",", "."))
        except ValueError:
            degrees = limit + 1
        if not abs(degrees) <= limit:
            raise ValueError(f"it must be decimal degrees from -{limit} to {limit}")
        return SecretStr(f"{degrees:.2f}")  # about a kilometre: enough for the weather, and not the house

    return BeforeValidator(check)


class PlaneConfig(Section):
    kwp: float = Field(gt=0, le=1000)
    """The panels' peak power, in kW."""
    tilt: float = Field(default=30, ge=0, le=90)
    """Degrees from the horizontal."""
    facing: Annotated[float, BeforeValidator(_bearing)]
    """A direction such as `south-west`, or compass degrees: east is 90 and south 180."""


class ForecastConfig(Section):
    provider: Literal["forecast-solar", "open-meteo"] = "open-meteo"
    """Whose forecast to use."""
    latitude: Annotated[SecretStr, _degrees_up_to(90)]
    """Decimal degrees, north positive. It is rounded to two decimals and sent only to the provider."""
    longitude: Annotated[SecretStr, _degrees_up_to(180)]
    """Decimal degrees, east positive."""
    planes: tuple[PlaneConfig, ...] = Field(min_length=1, max_length=6)
    """One table for each roof face."""
    inverter_kw: float | None = Field(default=None, gt=0, le=1000)
    """The most that all planes can deliver together."""
    api_key: SecretStr | None = None
    """For a paid plan."""
    url: WebAddress | None = None
    """A base address in place of the provider's."""
