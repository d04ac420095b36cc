"""Amounts as people read them."""


def speak_money(currency: str, amount: float) -> str:
    """Two decimals, or three where a small price needs them."""
    decimals = 3 if abs(amount) < 1 and round(amount, 3) != round(amount, 2) else 2
    return f"{round(amount, decimals) + 0.0:.{decimals}f} {currency}"
