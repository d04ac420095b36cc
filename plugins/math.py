"""Arithmetic, so that no model has to do any. An expression is parsed, never run as code."""

import ast
import operator
from collections.abc import Callable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal, localcontext
from typing import Annotated

from daemon.api import Host, NightwattError, function

LONGEST = 200
SIGNS = str.maketrans({"\u00d7": "*", "\u00f7": "/", "\u2212": "-", "^": "**"})
OPERATORS: dict[type[ast.AST], Callable[..., Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}
FUNCTIONS: dict[str, Callable[..., Decimal]] = {
    "abs": abs,
    "min": min,
    "max": max,
    "sqrt": lambda number: number.sqrt(),
    "round": lambda number, places=0: number.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP),
}


@dataclass(frozen=True, slots=True)
class Result:
    value: float
    message: str


class Math:
    @function
    async def calculate(self, expression: Annotated[str, "Such as round(45 * 0.18, 2)"]) -> Result:
        """Do arithmetic."""
        try:
            if len(expression) > LONGEST:
                raise ValueError
            with localcontext(Context(prec=28, Emax=99, Emin=-99)):
                value = float(_value(ast.parse(expression.translate(SIGNS).strip(), mode="eval").body)) + 0.0
            if value - value != 0:
                raise OverflowError
        except SyntaxError, ValueError, TypeError:
            message = (
                f"Write up to {LONGEST} characters of numbers (like 1234.5), brackets, + - * / ^ "
                f"and {', '.join(FUNCTIONS)}. For 15 %, write 0.15."
            )
            raise NightwattError(message, code="invalid_arguments") from None
        except ArithmeticError:
            message = "That has no result: it divides by zero, is too large or is not a real number."
            raise NightwattError(message, code="invalid_arguments") from None
        return Result(value, f"That is {value:.15g}.")


def _value(node: ast.AST) -> Decimal:
    match node:
        case ast.Constant(value=number) if type(number) in (int, float):
            return Decimal(str(number))
        case ast.UnaryOp(op=sign, operand=operand) if type(sign) in OPERATORS:
            return OPERATORS[type(sign)](_value(operand))
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in OPERATORS:
            return OPERATORS[type(sign)](_value(left), _value(right))
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name in FUNCTIONS:
            return FUNCTIONS[name](*map(_value, arguments))
    raise ValueError


def create(_: Host) -> Math:
    return Math()
