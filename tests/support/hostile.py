"""Values and payloads that a broken device or a careless edit could produce."""

import math

from hypothesis import strategies as st

_EDGES = [
    math.nan,
    math.inf,
    -math.inf,
    1e308,
    -1e308,
    5e-324,
    10**400,
    -0.0,
    "NaN",
    "inf",
    "1e999",
    "",
    "on",
    "{topic}",
]
values = st.recursive(
    st.sampled_from(_EDGES) | st.none() | st.booleans() | st.integers(-5, 300) | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)
payloads = st.binary(max_size=20) | st.sampled_from(
    [b"[" * 20_000, b"[" * 150 + b"]" * 150, b"9" * 4000, b"9" * 9000, b"1" * 70_000, b'"\\ud800"', b"\xef\xbb\xbf1"]
)
