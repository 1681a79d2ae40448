"""Dates as people write them. 01/02/2024 is read as the other dates beside it are, or not at all."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime

from dateutil import parser

_NUMERIC = re.compile(r"(\d{1,2})([./-])(\d{1,2})\2\d{2,4}\b")


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """None unless the dates show one order."""
    found = (numeric for text in texts if (numeric := _NUMERIC.match(text)))
    orders = {
        int(one[1]) > 12 or int(one[3]) <= 12 for one in found if one[2] == "." or max(int(one[1]), int(one[3])) > 12
    }
    return orders.pop() if len(orders) == 1 else None


def parse(text: str, day_first: bool | None) -> date:
    """Raises ValueError with the reason."""
    with suppress(ValueError):
        return datetime.fromisoformat(text).date()
    numeric = _NUMERIC.match(text)
    if numeric and day_first is None and int(numeric[1]) != int(numeric[3]):
        raise ValueError(f"the date {text!r} may have its day or its month first")
    try:
        # A part that the text lacks would come from the default, and so differ between the two.
        one, other = (
            parser.parse(text, default=default, dayfirst=bool(numeric and day_first), ignoretz=True).date()
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    except (ValueError, OverflowError):
        raise ValueError(f"{text!r} is no date") from None
    if one != other:
        raise ValueError(f"the date {text!r} lacks its day, month or year")
    return one
