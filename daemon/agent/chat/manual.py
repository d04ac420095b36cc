"""The manual, cut into passages that fit in a prompt."""

import re
from collections.abc import Iterator
from pathlib import Path

LONGEST_PASSAGE = 900
_PACKAGE = Path(__file__).parents[2]


def find_manual() -> Path:
    """It is inside the package in a wheel, and beside it in a checkout."""
    shipped = _PACKAGE / "manual"
    return shipped if shipped.is_dir() else _PACKAGE.parent / "docs"


def read_passages(folder: Path) -> Iterator[tuple[str, str]]:
    """Each with its page and heading."""
    for page in sorted(folder.rglob("*.md")):
        title, passage, in_code = page.name, "", False
        for line in page.read_text(encoding="utf-8").splitlines():
            in_code ^= line.startswith("```")
            heading = None if in_code else re.match(r"#+ (.+)", line)
            if heading or len(passage) + len(line) > LONGEST_PASSAGE:
                if passage.strip():
                    yield title, passage.strip()
                passage = ""
            if heading:
                title = f"{page.name}: {heading[1]}"
            else:
                passage += line + "\n"
        if passage.strip():
            yield title, passage.strip()
