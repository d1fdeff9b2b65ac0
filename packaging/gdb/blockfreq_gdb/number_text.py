"""What `to_text` in number/text.hpp gives, from a number's stored bits.

A debugger cannot call `to_text`: it may be inlined away, and a core file runs nothing. The
arithmetic here truncates where the library's does, so that even the last digit agrees.
"""

from typing import NamedTuple

DEFAULT_DIGITS = 6
MAX_DIGITS = 15

LARGEST_INTEGER = 2**64 - 1
PROBABILITY_BITS = 63
FRACTION_BITS = 48
EXPONENT_BIAS = 0x8000
SMALLEST_FLOAT = 1 << FRACTION_BITS
SATURATED_FLOAT = 0xFFFF << FRACTION_BITS


class WideFloat(NamedTuple):
    """The positive value `significand * 2**power`, with a significand of 64 bits."""

    significand: int
    power: int

    @staticmethod
    def from_integer(value: int, power: int = 0) -> "WideFloat":
        length = value.bit_length()
        return WideFloat(value << 64 >> length, power + length - 64)

    def multiply(self, other: "WideFloat") -> "WideFloat":
        return WideFloat.from_integer(
            self.significand * other.significand, self.power + other.power
        )

    def divide(self, other: "WideFloat") -> "WideFloat":
        return WideFloat.from_integer(
            (self.significand << 64) // other.significand, self.power - other.power - 64
        )

    def round_to_integer(self) -> int:
        """The nearest integer, ties up."""
        if self.power >= 0:
            return self.significand << self.power
        return ((self.significand >> (-self.power - 1)) + 1) >> 1


def compute_power_of_ten(exponent: int) -> WideFloat:
    power, square = WideFloat.from_integer(1), WideFloat.from_integer(10)
    while exponent:
        if exponent % 2:
            power = power.multiply(square)
        exponent, square = exponent // 2, square.multiply(square)
    return power


def to_decimal(value: WideFloat, digits: int) -> tuple[int, int]:
    """The significant digits, and the power of ten of the first."""
    exponent = (value.power + 63) * 30103 // 100000 - 2
    while True:
        shift = digits - 1 - exponent
        scale = compute_power_of_ten(abs(shift))
        significand = (
            value.divide(scale) if shift < 0 else value.multiply(scale)
        ).round_to_integer()
        if significand < 10**digits:
            return significand, exponent
        exponent += 1


def format_decimal(significand: int, exponent: int, digits: int) -> str:
    """As printf's %g."""
    scientific = not -4 <= exponent < digits
    decimals = digits - 1 - (0 if scientific else exponent)
    whole, fraction = divmod(significand, 10**decimals)
    text = f"{whole}.{fraction:0{decimals}}".rstrip("0").rstrip(".")
    return f"{text}e{exponent:+03}" if scientific else text


def format_invalid_bits(bits: int) -> str:
    return f"<invalid bits {bits:#018x}>"


def format_weight(bits: int, _digits: int) -> str:
    return str(bits)


def format_count(bits: int, _digits: int) -> str:
    """For Count and WeightSum."""
    return f">={bits}" if bits == LARGEST_INTEGER else str(bits)


def format_probability(bits: int, digits: int) -> str:
    one = 1 << PROBABILITY_BITS
    if bits > one:
        return format_invalid_bits(bits)
    if bits in (0, one):
        return "100%" if bits else "0%"
    digits = max(digits, 2)
    significand, exponent = to_decimal(WideFloat.from_integer(bits, -PROBABILITY_BITS), digits)
    if exponent == 0:  # What is not certain must not read as 100%.
        significand, exponent = 10**digits - 1, -1
    return format_decimal(significand, exponent + 2, digits) + "%"


def format_float(bits: int, digits: int) -> str:
    """For BlockFrequency and Ratio."""
    if bits == 0:
        return "0"
    if not SMALLEST_FLOAT <= bits <= SATURATED_FLOAT:
        return format_invalid_bits(bits)
    biased, fraction = divmod(bits, 1 << FRACTION_BITS)
    value = WideFloat.from_integer(
        (1 << FRACTION_BITS) + fraction, biased - EXPONENT_BIAS - FRACTION_BITS
    )
    return (">=" if bits == SATURATED_FLOAT else "") + format_wide(value, digits)


def format_wide(value: WideFloat, digits: int) -> str:
    return format_decimal(*to_decimal(value, digits), digits)


def format_entries(significand: int, exponent: int, digits: int) -> str:
    """For the unrounded number in an EntryCount. One that a Count can hold keeps its whole part."""
    if significand == 0:
        return "0"
    if significand.bit_length() != 64 or abs(exponent) >= 1 << 60:
        return format_invalid_bits(significand)
    value = WideFloat(significand, exponent - 63)
    if 0 <= exponent < 64 and value.round_to_integer() >= 10**digits:
        return str(value.round_to_integer())
    return format_wide(value, digits)
