"""The text that Excel shows for a cell, given its value and number format."""

import math
import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
# These two show in the reader's own locale, so the one spelling that is right everywhere stands in.
_LOCAL = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}
_TOKEN = re.compile(
    r'"[^"]*"|\[[^\]]*\]|[\\_*].|general|am/pm|y+|m+|d+|h+|s+|[0#?][0#?,]*(?:\.[0#?]*)?(?:e[+-]0+)?|\.[0#?]+|.',
    re.I | re.S,
)
_DIGITS = re.compile(r"([0#?,]*)(?:\.([0#?]*))?(?:e[+-](0+))?", re.I)
_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_")
_LAST_DAY = 2_958_465  # 31 December 9999.
_ROOMY = Context(prec=800, rounding=ROUND_HALF_UP)


def shown(value: object, number_format: str | None) -> str:
    """
    >>> shown(42, "0000"), shown(1.5, "0.00"), shown(0.256, "0%"), shown(datetime(2019, 10, 1), "mmm-yy")
    ('0042', '1.50', '26%', 'Oct-19')
    """
    match value:
        case str():
            return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), value)
        case bool():
            return str(value).upper()
        case int() | float():
            return _number(value, _sections(number_format or "General"))
        case timedelta() if value.days < 0:
            return f"-{shown(-value, number_format)}"
        case timedelta() if value.days > _LAST_DAY:
            return str(value.days)
        case date() | time() | timedelta():
            return _moment(value, _sections(number_format or "mm-dd-yy")[0])
    return str(value)


@lru_cache(maxsize=1000)
def _sections(number_format: str) -> list[list[str]]:
    """The tokens of the formats for positive numbers, negative ones and zero."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(_LOCAL.get(number_format, number_format)[:255]):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _literal(token: str) -> str:
    if token[0] == "[":  # A colour, a condition, or a currency with its locale.
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    return {'"': token[1:-1], "\\": token[1:], "_": "", "*": ""}.get(token[0], token)


def _general(value: float) -> str:
    """All the digits that Excel keeps, however narrow the column."""
    if isinstance(value, int):
        return str(value)
    text = f"{value:.15g}"
    return f"{Decimal(text):f}" if 1e-9 <= abs(value) < 1e15 else text.upper()


def _number(value: float, sections: list[list[str]]) -> str:
    signed = value < 0 and len(sections) > 1
    tokens = sections[1 if signed else 0]
    slots = [
        token
        for token in tokens
        if token[0] in "0#?" or token[:2] in (".0", ".#") or token.lower() == "general"
    ]
    conditional = any(token[:2] in ("[<", "[>", "[=") for token in tokens)
    if not slots or "/" in tokens or conditional or abs(value) > 1e300 or math.isnan(value):
        return _general(value)
    amount = Decimal(_general(abs(value))) * (100 if "%" in tokens else 1)
    if len(slots) == 1:
        parts = [_general(abs(value)) if slots[0].lower() == "general" else _digits(amount, slots[0])]
    elif set("".join(slots)) == {"0"}:  # A code such as 000-000.
        digits, parts = _digits(amount, "".join(slots)), []
        for slot in reversed(slots[1:]):
            digits, parts = digits[: -len(slot)], [digits[-len(slot) :], *parts]
        parts.insert(0, digits)
    else:
        return _general(value)
    text = "".join(parts.pop(0) if token in slots else _literal(token) for token in tokens).strip()
    return f"-{text}" if value < 0 and not signed else text


def _digits(amount: Decimal, pattern: str) -> str:
    whole, fraction, exponent = found.groups("") if (found := _DIGITS.fullmatch(pattern)) else ("0", "", "")
    amount = amount.scaleb(-3 * (len(whole) - len(whole.rstrip(","))))
    step = Decimal(1).scaleb(-len(fraction))
    power = 0
    if exponent and amount:
        power = Context(prec=len(fraction) + 1, rounding=ROUND_HALF_UP).plus(amount).adjusted()
    before, _, after = f"{amount.scaleb(-power).quantize(step, context=_ROOMY):f}".partition(".")
    before = f"{int(before):,}" if "," in whole.rstrip(",") else before
    before = before.lstrip("0").zfill(whole.count("0"))
    after = after.rstrip("0").ljust(fraction.count("0"), "0")
    suffix = f"E{power:+0{len(exponent) + 1}d}" if exponent else ""
    return (f"{before}.{after}" if after else before or "0") + suffix


def _moment(value: date | time | timedelta, tokens: list[str]) -> str:
    epoch = datetime(1899, 12, 30)
    if isinstance(value, timedelta):
        moment = epoch + value
    elif isinstance(value, time):
        moment = datetime.combine(epoch, value)
    else:
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    codes = [token.lower() for token in tokens]
    units = [
        (at, code.strip("[]")[0])
        for at, code in enumerate(codes)
        if re.fullmatch(r"[ymdhs]+|\[[hms]+\]", code)
    ]
    minutes = {
        at
        for index, (at, unit) in enumerate(units)
        if unit == "m"
        and ((index and units[index - 1][1] == "h") or "s" in [u for _, u in units[index + 1 : index + 2]])
    }
    hour = (moment.hour % 12 or 12) if "am/pm" in codes else moment.hour
    elapsed = int((moment - epoch).total_seconds())
    month, day = _MONTHS.split()[moment.month - 1], _DAYS.split()[moment.weekday()]
    names = {"mmm": month[:3], "mmmm": month, "mmmmm": month[0], "ddd": day[:3], "dddd": day}
    numbers = {"m": moment.month, "d": moment.day, "h": hour, "s": moment.second}

    def part(at: int, code: str) -> str:
        if code in names:
            return names[code]
        if code == "am/pm":
            return "AM" if moment.hour < 12 else "PM"
        if code[0] == "y":
            return f"{moment.year:04}"[0 if len(code) > 2 else 2 :]
        if code[0] in numbers:
            return str(moment.minute if at in minutes else numbers[code[0]]).zfill(len(code))
        if code[:2] in ("[h", "[m", "[s") and at in dict(units):
            return str(elapsed // {"h": 3600, "m": 60, "s": 1}[code[1]]).zfill(len(code) - 2)
        if code.startswith(".0"):
            return f".{moment.microsecond:06}"[: len(code)]
        return _literal(tokens[at])

    return "".join(map(part, range(len(codes)), codes)).strip()
