"""The data folder belongs to one service, whoever runs a command in it."""

import fcntl
import os
from contextlib import AsyncExitStack, suppress
from pathlib import Path

from daemon.domain.errors import NightwattError

FILE_NAME = "nightwatt.db"
LOCK_NAME = "lock"


def claim(data_dir: Path, stack: AsyncExitStack) -> None:
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = stack.enter_context((data_dir / LOCK_NAME).open("a"))
    hand_over(data_dir / LOCK_NAME, data_dir)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise NightwattError(f"Another nightwatt is already running on {data_dir}.", code="conflict") from None


def hand_over(path: Path, data_dir: Path) -> None:
    """What `sudo` makes in the data folder goes to the database's owner, or the service could not write there."""
    path = path.parent.resolve() / path.name
    with suppress(OSError):
        owner = (data_dir / FILE_NAME).stat()
        for part in (path, *path.parents):
            if data_dir.resolve() in part.parents:
                os.chown(part, owner.st_uid, owner.st_gid, follow_symlinks=False)
