"""Reads blockfreq's numbers and profiles out of the program, whatever state its memory is in."""

import functools
from typing import Callable, Iterator

import gdb
import gdb.printing

from . import number_text

Describe = Callable[[gdb.Value], str]

# Debug information names the versioned inline namespace.
NAMESPACE = r"blockfreq::v\d+_\d+_\d+(?:_compiled)?"


class Digits(gdb.Parameter):
    """The significant digits of blockfreq's probabilities, frequencies and ratios, from 1 to 15."""

    set_doc = "Set the significant digits of blockfreq's numbers."
    show_doc = "Show the significant digits of blockfreq's numbers."

    def __init__(self) -> None:
        super().__init__("print blockfreq-digits", gdb.COMMAND_DATA, gdb.PARAM_ZUINTEGER)
        self.value = number_text.DEFAULT_DIGITS

    def get_set_string(self) -> str:
        self.value = min(max(self.get_count(), 1), number_text.MAX_DIGITS)
        return ""

    def get_count(self) -> int:
        assert isinstance(self.value, int)
        return self.value


DIGITS = Digits()


def describe_member(value: gdb.Value, name: str, describe: Describe) -> str:
    """Members are read one by one, since the optimiser may keep one and drop another."""
    try:
        member = value[name]
        return "<optimized out>" if member.is_optimized_out else describe(member)
    except gdb.error as error:
        return f"<error: {error}>"


def make_number_describer(to_text: Callable[[int, int], str]) -> Describe:
    def describe_bits(bits: gdb.Value) -> str:
        return to_text(int(bits), DIGITS.get_count())

    return lambda value: describe_member(value, "bits_", describe_bits)


def describe_quality(quality: gdb.Value) -> str:
    for field in quality.type.strip_typedefs().fields():
        if field.enumval == int(quality):
            return str(field.name).rpartition("::")[2]
    return f"<invalid quality {int(quality)}>"


def describe_rated(rated: gdb.Value) -> str:
    quality = describe_member(rated, "quality", describe_quality)
    return f"{describe_member(rated, 'value', str)} ({quality})"


def describe_clamped(clamped: gdb.Value) -> str:
    return {0: "", 1: "clamped"}.get(int(clamped), f"<invalid flag {int(clamped)}>")


def describe_checked(checked: gdb.Value) -> str:
    note = describe_member(checked, "clamped", describe_clamped)
    return describe_member(checked, "value", str) + (f" ({note})" if note else "")


def describe_characters(characters: gdb.Value) -> str:
    codes = bytes(int(characters[index]) % 256 for index in range(characters.type.sizeof))
    escaped = codes.partition(b"\0")[0].decode("latin-1").encode("unicode_escape").decode("ascii")
    return '"' + escaped.replace('"', '\\"') + '"'


def describe_text(text: gdb.Value) -> str:
    return describe_member(text, "characters_", describe_characters)


def describe_count_state(state: gdb.Value) -> str:
    significand, exponent = (int(state["entries"][part]) for part in ("significand", "exponent"))
    if state["is_lower_bound"] and significand == 0:
        return "no data"
    text = number_text.format_entries(significand, exponent, DIGITS.get_count())
    notes = "".join(f" ({flag})" for flag in ("capped", "approximate") if state[f"is_{flag}"])
    return (">=" if state["is_lower_bound"] else "") + text + notes


def describe_entry_count(count: gdb.Value) -> str:
    return describe_member(count, "state_", describe_count_state)


# SplitCondition and WeightFit need no entry: GDB shows their members with these.
TYPES: dict[str, Describe] = {
    "BlockFrequency": make_number_describer(number_text.format_float),
    "BranchProbability": make_number_describer(number_text.format_probability),
    "Checked": describe_checked,
    "Count": make_number_describer(number_text.format_count),
    "EntryCount": describe_entry_count,
    "NumberText": describe_text,
    "Rated": describe_rated,
    "Ratio": make_number_describer(number_text.format_float),
    "Weight": make_number_describer(number_text.format_weight),
    "WeightSum": make_number_describer(number_text.format_count),
}


class Printer:
    def __init__(self, describe: Describe, value: gdb.Value) -> None:
        self._describe = describe
        self._value = value

    def to_string(self) -> str:
        return self._describe(self._value)


class ProfilePrinter:
    """The frequency of each known block, read lazily so that `print elements` bounds the work."""

    UNKNOWN_BLOCK = 2**64 - 1

    def __init__(self, profile: gdb.Value) -> None:
        self._frequencies = profile["state_"]["storage_"]["frequencies_"]
        self._stale_cause = profile["state_"]["tracker_"]["stale_cause_"]

    def to_string(self) -> str:
        try:
            if int(self._stale_cause) != 0:
                return f"Profile (stale after {self._stale_cause.string()})"
        except (gdb.error, UnicodeError):
            pass  # Unreadable memory, which `children` reports.
        return "Profile"

    def children(self) -> Iterator[tuple[str, str]]:
        try:
            for slot in range(int(self._frequencies["size_"])):
                bits = int(self._frequencies["data_"][slot])
                if bits != self.UNKNOWN_BLOCK:
                    yield f"[{slot}]", number_text.format_float(bits, DIGITS.get_count())
        except gdb.error as error:
            yield "error", f"<{error}>"


def register() -> None:
    """For every program in this GDB, since a header-only library has no object file of its own."""
    printers = gdb.printing.RegexpCollectionPrettyPrinter("blockfreq")
    for name, describe in TYPES.items():
        pattern = f"^{NAMESPACE}::{name}(<.*>)?$"
        printers.add_printer(name, pattern, functools.partial(Printer, describe))
    printers.add_printer("Profile", f"^{NAMESPACE}::Profile<.*>$", ProfilePrinter)
    gdb.printing.register_pretty_printer(None, printers, replace=True)
