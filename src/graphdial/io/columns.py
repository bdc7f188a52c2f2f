"""Which two columns of a table are the ends of its edges."""

import re
from collections.abc import Sequence
from typing import TypeAlias

Columns: TypeAlias = Sequence[str | int]
"""Two columns, each by its name or by its position from 0."""

_NODE = "(?:node|vertex|user|gene|protein|interactor|actor|person|author|character|name|id)"
_END_NAMES = [
    re.compile(rf"{_NODE}?{source}{_NODE}?(?:id|name)? {_NODE}?{target}{_NODE}?(?:id|name)?")
    for source, target in [
        ("source", "target"),
        ("from", "to"),
        ("(?:source|src|origin)", "(?:destination|dest|dst|tgt|trg)"),
        (f"{_NODE}[1aiu]", f"{_NODE}[2bjv]"),
        ("sender", "(?:receiver|recipient)"),
        ("(?:ego|head|parent|u)", "(?:alter|tail|child|v)"),
    ]
]
_LONGEST_NAME = 40
_MOST_COLUMNS_SEARCHED = 40


def named_ends(names: Sequence[str]) -> tuple[int, int] | None:
    """Return the positions of two columns with names such as ``source`` and ``target``."""
    plain = [re.sub(r"[\W_]", "", name.lower())[:_LONGEST_NAME] for name in names]
    plain = plain[:_MOST_COLUMNS_SEARCHED]
    if all(name.isdecimal() for name in plain):
        return None
    for pattern in _END_NAMES:
        for first, source in enumerate(plain):
            for second, target in enumerate(plain):
                if pattern.fullmatch(f"{source} {target}"):
                    return first, second
    return None


def end_columns(names: Sequence[str], columns: Columns | None) -> tuple[int, int]:
    """Return the columns asked for, or those named as ends, or the first two after any index."""
    if columns is not None:
        if isinstance(columns, str) or len(columns) != 2:
            raise ValueError(f"columns must be two names or positions, not {columns!r}")
        first, second = (_position(names, column) for column in columns)
        if first == second:
            raise ValueError(f"columns must be two different columns, not {columns!r}")
        return first, second
    if len(names) < 2:
        raise ValueError(f"edges need two columns, and there is {len(names)}")
    indexed = len(names) > 2 and names[0].lower() in ("", "id", "index", "unnamed: 0")
    return named_ends(names) or ((1, 2) if indexed else (0, 1))


def _position(names: Sequence[str], column: str | int) -> int:
    if column in names:
        return names.index(column)
    if str(column).isdecimal() and int(column) < len(names):
        return int(column)
    choices = ", ".join(map(repr, names)) if any(names) else f"numbered 0 to {len(names) - 1}"
    raise ValueError(f"there is no column {column!r}; the columns are {choices:.300}")
