"""The time zone that a file names for its times: in a header, a title or a value."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta, timezone, tzinfo

from daemon.domain.errors import NightwattError
from daemon.domain.times import parse_zone
from daemon.tariffs.wire import excerpt

ZONE_KEYS = ("time zone", "tz", "zeitzone", "utc offset")
_PLACE = re.compile(r"\b(?:Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific|US|Canada|Etc)/[\w/+-]+")
_OFFSET = re.compile(
    r"(?:(?:utc|gmt) ?|(?:^|[(\[])(?=[-+][\d:]+(?:$|[)\]])))([-+]) ?(\d\d?)(?::?([0-5]\d))?(?![:.,]?\d)", re.IGNORECASE
)
_KNOWN = {
    r"(?i:\b(?:ces?t|mes?z|central european time)\b)": "Europe/Brussels",
    r"(?i:\bEES?T\b)": "Europe/Helsinki",
    r"\bWET\b": "Europe/Lisbon",
    r"\bBST\b|\bUK (?i:time)\b": "Europe/London",
    r"(?i:utc\b|\butc|\bgmt\b)(?! ?[-+] ?\d)|^Z$": "UTC",
}
# EST is written both for New York's clocks and for UTC-5 all year, and others stand for several places.
_UNCLEAR = re.compile(
    r"\b(?:(?:[ACEHMNP]|AK|A[CEW]|NZ)[SD]T|[ECMP]PT|[IJK]ST|MSK|SAST|SGT|HKT|BRT)\b"
    r"|(?<=[(\[])(?:[ECMP]T|WEST)(?=[)\]])|(?:(?<=time )|(?<=times in ))[ECMP]T\b"
    r"|(?i:\b(?:eastern|central|mountain|pacific|standard) time\b|(?:utc|gmt) ?[-+] ?\d[\d:.,]*)"
    r"|(?<=[(\[])(?!(?i:local|start|end|date|clock))[A-Z][\w ]{1,30} [Tt]ime(?=[)\]])"
)
_DECLARED = re.compile(r"(?:time ?zone|zeitzone)\W+(\w.*)", re.IGNORECASE)
_LOCAL = re.compile(r"local|lokal|ortszeit", re.IGNORECASE)
_EXPORT_STAMP = re.compile(r"(?i:export|generat|creat|download|erstellt|stand\b).*?\d:\d\d[^,;]*")


def zone_name(label: str) -> str | None:
    """In one spelling for each zone that is understood, else as it is written."""
    label = label[:300].replace("\u2212", "-").strip()
    if place := _PLACE.search(label):
        return place[0]
    label = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", label)
    if (offset := _OFFSET.search(label)) and int(offset[2]) <= 14:
        return f"UTC{offset[1]}{offset[2]:0>2}:{offset[3] or '00'}"
    if known := next((zone for pattern, zone in _KNOWN.items() if re.search(pattern, label)), None):
        return known
    if unclear := _UNCLEAR.search(label):
        return unclear[0]
    declared = _DECLARED.search(label)
    return declared[1] if declared and not _LOCAL.search(declared[1]) else None


def zone_of_value(text: str) -> str | None:
    """For a value that can only be a zone."""
    return zone_name(text) or (text if text and not _LOCAL.search(text) else None)


def zone_of_title(title: str) -> str | None:
    """`Exported 12:00 UTC` says nothing about the rows."""
    return zone_name(_EXPORT_STAMP.sub("", title[:300]))


def find_zone(source: str, stamps: Iterable[datetime], *levels: Iterable[str | None]) -> tzinfo | None:
    """Of the stamps that have no offset, from the first level of names that has any. An unclear one is refused."""
    if all(stamp.tzinfo for stamp in stamps):
        return None
    names = next(filter(None, (sorted(set(filter(None, level))) for level in levels)), None)
    if not names:
        return None
    if len(names) > 1:
        both = " and ".join(repr(excerpt(name)) for name in names[:2])
        raise NightwattError(f"{source} names the time zones {both}; keep one, or write an offset in each time.")
    [name] = names
    if offset := re.fullmatch(r"UTC([-+])(0\d|1[0-4]):([0-5]\d)", name):
        return timezone(timedelta(hours=int(offset[2]), minutes=int(offset[3])) * (-1 if offset[1] == "-" else 1))
    if name == "UTC" or _PLACE.fullmatch(name):
        with suppress(ValueError):
            return parse_zone(name)
    raise NightwattError(
        f"{source} names the time zone {excerpt(name)!r}, which is unclear; "
        "write a place there, such as America/New_York, or an offset for the whole year, such as UTC-05:00."
    )
