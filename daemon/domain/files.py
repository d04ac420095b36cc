"""The one way in for files that users hand over."""

from pathlib import Path

from daemon.domain.errors import NightwattError


def read_user_file(path: Path, *, max_mib: int) -> str:
    limit = max_mib << 20
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
        if len(content) > limit:
            raise NightwattError(f"{path} is larger than the limit of {max_mib} MiB.", code="too_large")
        return content.decode("utf-8-sig")
    except OSError as error:
        raise NightwattError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise NightwattError(f"{path} is not UTF-8 text; save it as UTF-8.") from None


def user_path(folder: Path, given: Path | str) -> Path:
    """A path from the configuration, which may start at its folder or with `~`."""
    if "\0" in str(given):
        raise NightwattError(f"{str(given)!r} is not a path.")
    try:
        return folder / Path(given).expanduser()
    except RuntimeError:
        raise NightwattError(f"{given} starts in a home folder that does not exist; write the whole path.") from None
