"""Runs values.cpp's program in GDB, and checks what the pretty printers show.

Usage: check.py GDB PROGRAM
"""

import pathlib
import re
import subprocess
import sys

LOADER = pathlib.Path(__file__).resolve().parents[2] / "packaging" / "gdb" / "load.py"
ONES = "<invalid bits 0xffffffffffffffff>"

# Expressions, and how GDB must show them. "..." matches any text.
EXPECTED = {
    "named.probability": "12.5%",
    "named.never": "0%",
    "named.always": "100%",
    "named.nearly_always": "99.9999%",
    "named.weight": "18446744073709551615",
    "named.sum": "7",
    "named.saturated_sum": ">=18446744073709551615",
    "named.count": "1234567890123",
    "named.saturated_count": ">=18446744073709551615",
    "named.frequency": "3.33333",
    "named.saturated_frequency": ">=7.07731e+9863",
    "named.two_to_the_2000": "1.14813e+602",
    "named.two_to_the_minus_2000": "8.70981e-603",
    "named.rated": "5 (measured)",
    "named.guessed": "12.5% (guessed)",
    "named.clamped": "0 (clamped)",
    "named.unclamped": "1",
    "named.checked_integer": "16",
    "named.split": "{first = 12.5%, second = 50%}",
    "named.fit": "{error = 2, clamped = true}",
    "named.text": '"12.5%"',
    "results->profile": "Profile = {[0] = 1, [2] = 3.33333, [3] = 1}",
    "results->stale": "Profile (stale after ...set_weights) = {[0] = 2, [1] = 1}",
    "results->empty": "Profile",
    "results->measured": "1234567890123",
    "results->never": "0",
    "results->no_data": "no data",
    "results->lower_bound": ">=2.5",
    "results->capped": "4096 (capped)",
    # Through other types.
    "named.aliased": "10",
    "named.volatile_count": "3",
    "named.reference": "12.5%",
    "named.aliased_reference": "10",
    "named.rvalue_reference": "5 (measured)",
    "named.pointer": "(const blockfreq::...Count *) 0x...",
    "*named.pointer": "1234567890123",
    "named.array": "{1, 2}",
    # These two match with and without the printers of libstdc++, which not every GCC registers.
    "named.present": "... = 1.8}...",
    "named.counts": "...{1, 2}...",
    "named.derived": "{<blockfreq::...Count> = 4, <No data fields>}",
    "named.same_name": "{own = 7}",
    "-raw-values -- named.sum": "...bits_ = 7...",
    # Memory that holds no value.
    "{typeof(named.probability)}all_ones": ONES,
    "{typeof(named.frequency)}all_ones": ONES,
    "{typeof(named.two_to_the_2000)}&only_one": "<invalid bits 0x0000000000000001>",
    "{typeof(named.guessed)}all_ones": f"{ONES} (<invalid quality 255>)",
    "{typeof(named.clamped)}all_ones": ">=18446744073709551615 (<invalid flag 255>)",
    "{typeof(named.text)}all_ones": '"' + r"\xff" * 31 + '"',
    "{typeof(named.count)}0": "...Cannot access memory at address 0x0...",
    "{typeof(named.rated)}0": "...Cannot access memory at address 0x0...",
    "((Named*)all_ones)->reference": "...Cannot access memory at address 0x...",
    "*(Named*)all_ones": f"{{probability = {ONES}, ...reference = ...Cannot access memory...}}",
    "{typeof(results->profile)}all_ones": "Profile = {error = <Cannot access memory...>}",
    "{typeof(results->never)}0": "...Cannot access memory at address 0x...",
    "dead": "<optimized out>",
    "half_dead": "<optimized out> (measured)",
}
SAMPLES = ["probabilities", "frequencies", "ratios", "counts", "weights", "sums"]
DIGITS = [0, 1, 2, 6, 15, 99]


def run_gdb(gdb: str, program: str) -> str:
    # Loading twice must be idempotent.
    commands = [f"source {LOADER}", f"source {LOADER}", "break stop_here", "run", "up"]
    commands += ["set print elements unlimited", "set print repeats unlimited"]
    for expression in EXPECTED:
        commands += [rf"echo \n@{expression}\n", f"print {expression}"]
    for digits in DIGITS:
        commands.append(f"set print blockfreq-digits {digits}")
        for name in SAMPLES:
            commands += [rf"echo \n@{name} {digits}\n", f"print {name}.values"]
    options = ["-nx", "-batch", "-iex", "python import sys; sys.dont_write_bytecode = True"]
    options += [word for command in commands for word in ("-ex", command)]
    return subprocess.run(
        [gdb, *options, program], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ).stdout


def find_errors(output: str) -> list[str]:
    shown = dict(re.findall(r"^@(.*)\n(?:\$\d+ = )?(.*)", output, re.MULTILINE))
    texts = dict(re.findall(r"^to_text (\w+ \d+) (.*)", output, re.MULTILINE))
    if re.search("Python Exception|Traceback", output) or len(texts) != len(SAMPLES) * len(DIGITS):
        return [f"Python raised an error, or the program did not run:\n{output}"]

    errors = [
        f"{expression} shows as {shown[expression]}, not as {expected}"
        for expression, expected in EXPECTED.items()
        if not re.fullmatch(".*".join(map(re.escape, expected.split("..."))), shown[expression])
    ]
    for label, text in texts.items():
        pairs = zip(shown[label].strip("{}").split(", "), text.split(), strict=True)
        errors += [f"{label}: GDB shows {a}, and to_text {b}" for a, b in pairs if a != b]
    return errors


if __name__ == "__main__":
    sys.exit("\n".join(find_errors(run_gdb(*sys.argv[1:]))) or None)
