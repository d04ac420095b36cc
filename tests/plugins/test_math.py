import pytest

from daemon.domain.errors import NightwattError
from plugins.math import Math


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("0.1 + 0.2", 0.3),
        (" 45 \u00d7 2 \u00f7 100 * 18", 16.2),
        ("-2^2 + 2 * 3^2", 14),
        ("round(2.675, 2)", 2.68),
        ("round(2.5)", 3),
        ("max(1, sqrt(16), abs(-3)) - min(1, 2)", 3),
    ],
)
async def test_it_calculates_as_on_paper(expression, value):
    assert (await Math().calculate(expression)).value == value


@pytest.mark.parametrize(
    "expression",
    ["", "1/0", "0/0", "0^-1", "9^9^9", "1e999", "sqrt(-1)", "1,5 * 2", "80 + 20%", "20% - 3", "'a' * 3", "True + 1",
     "len('a')", "(1).real", "sqrt(1, 2)", "max(1)", "1\0", "(" * 150 + "1", "1+" * 5000 + "1"],
    ids=lambda expression: repr(expression[:12]),
)  # fmt: skip
async def test_anything_else_is_refused(expression):
    with pytest.raises(NightwattError):
        await Math().calculate(expression)
