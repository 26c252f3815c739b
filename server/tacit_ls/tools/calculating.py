"""Arithmetic, worked out from its syntax tree so that no code is run."""

import ast
import math
import operator
import statistics
from collections.abc import Callable
from typing import Any

from tacit_ls.errors import TacitError

_LONGEST = 2000
_MOST_BITS = 10_000
_LARGEST_COUNT = 10_000

_SPELLINGS = str.maketrans({"^": "**", "×": "*", "÷": "/", "−": "-", "π": "pi", "\n": " "})
_CONSTANTS = {"pi": math.pi, "e": math.e, "tau": math.tau}
_OF_MATH = """
    sqrt cbrt exp log log2 log10 sin cos tan asin acos atan atan2 sinh cosh tanh hypot degrees
    radians floor ceil trunc gcd lcm factorial comb perm
"""


def calculated(expression: str) -> str:
    if len(expression) > _LONGEST:
        raise _refusal(f"It is over {_LONGEST} characters. Work it out in parts")
    try:
        value = _value(ast.parse(expression.translate(_SPELLINGS).strip(), mode="eval").body)
    except SyntaxError:
        raise _refusal("It is not an expression. Write one such as (2 + 3) * 4") from None
    except ZeroDivisionError:
        raise _refusal("It divides by zero") from None
    except (OverflowError, RecursionError, MemoryError):
        raise _refusal("It is too large") from None
    except (ValueError, TypeError) as error:
        raise _refusal(str(error).capitalize()) from None
    # The digits after the fifteenth are noise: 0.1 + 0.2 is 0.3.
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _power(base: float, exponent: float) -> Any:
    if abs(base) > 1 and exponent * math.log2(abs(base)) > _MOST_BITS:
        raise OverflowError
    return base**exponent


_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(math, name) for name in _OF_MATH.split()},
    "ln": math.log,
    "abs": abs,
    "round": round,
    "pow": _power,
    "min": lambda *numbers: min(numbers),
    "max": lambda *numbers: max(numbers),
    "sum": lambda *numbers: sum(numbers),
    "mean": lambda *numbers: statistics.mean(numbers),
    "median": lambda *numbers: statistics.median(numbers),
}


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=int() | float() as number):
            return _checked(number)
        case ast.Name(id=name) | ast.Attribute(ast.Name(id="math"), name) if name in _CONSTANTS:
            return _CONSTANTS[name]
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            return _checked(_OPERATORS[type(sign)](_value(operand)))
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _checked(_OPERATORS[type(sign)](_value(left), _value(right)))
        case ast.Call(ast.Name(id=name) | ast.Attribute(ast.Name(id="math"), name), given, []) if (
            name in _FUNCTIONS
        ):
            return _call(name, given)
    raise _refusal(
        f"`{ast.unparse(node)[:80]}` is not arithmetic. Use plain numbers, + - * / // % **, "
        f"{', '.join([*_CONSTANTS, *_FUNCTIONS])}"
    )


def _call(name: str, given: list[ast.expr]) -> float:
    lists = (each.elts if isinstance(each, ast.List | ast.Tuple) else [each] for each in given)
    numbers = [_value(item) for each in lists for item in each]
    # These would work for minutes before there was a result to check.
    counts = {"factorial": numbers, "comb": numbers, "perm": numbers, "round": numbers[1:]}
    if any(abs(each) > _LARGEST_COUNT for each in counts.get(name, ())):
        raise OverflowError
    return _checked(_FUNCTIONS[name](*numbers))


def _checked(number: float | complex) -> float:
    if isinstance(number, complex):
        raise ValueError("the result is not a real number")
    if isinstance(number, int) and number.bit_length() > _MOST_BITS:
        raise OverflowError
    if isinstance(number, float) and not math.isfinite(number):
        raise OverflowError
    return number


def _refusal(reason: str) -> TacitError:
    return TacitError("bad_expression", f"That cannot be calculated. {reason}.")
