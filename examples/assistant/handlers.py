"""What the assistant's actions do: keep a to-do file in the working folder, and do sums."""

import ast
import operator
from pathlib import Path

from intent_gate.language.numbers import find_numbers

TODO = Path("todo.txt")

SPOKEN = {"plus": "+", "minus": "-", "times": "*", "multiplied by": "*", "divided by": "/"}
SIGNS = str.maketrans("x×÷", "**/")
OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


def read_items():
    return TODO.read_text("utf-8-sig").splitlines() if TODO.exists() else []


def write_items(items):
    draft = TODO.with_suffix(".new")
    draft.write_text("".join(f"{item}\n" for item in items), "utf-8")
    draft.replace(TODO)


def add(item):
    write_items([*read_items(), " ".join(item.split())])
    return f"Added {item!r}."


def show():
    return ", ".join(read_items()) or "The list is empty."


def remove(item):
    items = read_items()
    kept = [line for line in items if line.casefold() != item.casefold()]
    if kept == items:
        raise LookupError(f"{item!r} is not on the list")
    write_items(kept)
    return f"Removed {item!r}."


def calculate(expression):
    text = expression.lower()
    for word, sign in SPOKEN.items():
        text = text.replace(word, f" {sign} ")
    for number in reversed(find_numbers(text)):
        text = f"{text[: number.start]}{number.value}{text[number.end :]}"
    return f"{evaluate(ast.parse(text.translate(SIGNS).strip(), mode='eval').body):.12g}"


def evaluate(node):
    """A model wrote the expression, so it is walked, and never given to `eval`."""
    match node:
        case ast.Constant(value=int() | float() as number):
            return number
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -evaluate(operand)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in OPERATORS:
            return OPERATORS[type(op)](evaluate(left), evaluate(right))
    raise ValueError("I can only add, subtract, multiply and divide")


HANDLERS = {
    "todo.add": add,
    "todo.list": show,
    "todo.remove": remove,
    "calculator.evaluate": calculate,
}
