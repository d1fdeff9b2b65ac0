"""Runs GCC with a plugin. Usage: check.py adapter|profiles|plugin GCC PLUGIN"""

import pathlib
import re
import subprocess
import sys
import tempfile
from fractions import Fraction

HERE = pathlib.Path(__file__).resolve().parent
ROOT = HERE.parents[2]
PROGRAMS = HERE / "programs.c"
GCC = sys.argv[2]
PLUGIN = pathlib.Path(sys.argv[3]).resolve()


def require(condition: object, message: str) -> None:
    if not condition:
        sys.exit(message)


def run_gcc(*arguments: object, succeeds: bool = True) -> str:
    command = [GCC, f"-fplugin={PLUGIN}", "-S", "-o", "-", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    require((result.returncode == 0) == succeeds, f"{' '.join(command)}\n{result.stderr}")
    return result.stderr


def check_frequencies(source: pathlib.Path, word: str, *flags: str) -> None:
    """Checks the blocks on each line whose comment has `word` and a frequency."""
    output = run_gcc(source, *flags)
    rows = [line.split() for line in output.splitlines() if re.match(r" +\d", line)]
    checked = 0
    for number, line in enumerate(source.read_text().splitlines(), 1):
        match = re.search(rf"/\*.*\b{word} ([\d/]+)( endless)?", line)
        if not match:
            continue
        expected = Fraction(match[1])
        found = [row for row in rows if int(row[1]) == number]
        problem = f"{source.name}:{number} should run {expected} times with {flags}\n{output}"
        # The plugin prints 6 digits.
        require(abs(sum(Fraction(row[2]) for row in found) - expected) <= expected / 10**5, problem)
        require(all(("endless" in row) == bool(match[2]) for row in found), problem)
        checked += 1
    require(checked > 0, f"{source.name} has no `{word}` comment")


def check_plugin(directory: pathlib.Path) -> None:
    before = "-fplugin-arg-frequencies-before="
    for name in ["release_ssa", "optimized", "ira"]:
        check_frequencies(PROGRAMS, "runs", "-O1", "-g", "-fexceptions", before + name)
    check_frequencies(PROGRAMS, "unguessed", "-O0", "-fexceptions")

    measured = HERE / "measured.c"
    program = directory / "measured"
    subprocess.run([GCC, "-O1", "-fprofile-generate", measured, "-o", program], check=True)
    subprocess.run([program], check=True)
    use = ["-fprofile-use", "-Werror=missing-profile", "-dumpdir", f"{directory}/"]
    check_frequencies(measured, "runs", "-O1", *use, before + "adjust_alignment")
    check_frequencies(measured, "late", "-O1", *use, "-fno-unroll-loops", before + "optimized")

    shown = run_gcc(ROOT / "tools/gcc_plugin/sample.c", "-O1", before + "ira")
    require(shown and shown in (ROOT / "docs/gcc.md").read_text(), f"gcc.md should show\n{shown}")

    require("no pass named" in run_gcc(PROGRAMS, before + "nonesuch"), "no warning for an unknown pass")
    for argument in ["-fplugin-arg-frequencies-after=ira", before[:-1]]:
        require("invalid argument" in run_gcc(PROGRAMS, argument, succeeds=False), argument)


def check_adapter(directory: pathlib.Path) -> None:
    source = directory / "all.c"
    cases = "".join(f"case {i}: pair({i}, test()); break;\n" for i in range(40))
    source.write_text(
        f'#include "{PROGRAMS}"\n#include "{HERE / "hinted.c"}"\nvoid pair(int, long);\n'
        f"void wide(int n) {{ switch (n) {{\n{cases}}} }}\n"
    )
    for level in ["-O0", "-O2"]:
        output = run_gcc(source, level, "-fexceptions", "-fchecking")
        require(output == "all checks ran\n", output)


def check_profiles(directory: pathlib.Path) -> None:
    """The plugin compares every count. This checks that it has had enough to compare."""
    minimums = {
        "interpreter.c": {"functions": 5, "blocks": 40, "implicit_exits": 1, "max_count": 10**9},
        "calculator.cpp": {"functions": 100, "blocks": 300, "implicit_exits": 2},
    }
    for name, expected in minimums.items():
        source = HERE / name
        program = directory / source.stem
        # Inlining scales counts, after which GCC no longer calls them precise.
        flags = ["-O1", "-fno-inline"]
        libraries = ["-lstdc++"] if source.suffix == ".cpp" else []
        build = [GCC, *flags, "-fprofile-generate", source, "-o", program, *libraries]
        subprocess.run(build, check=True)
        subprocess.run([program], check=True, stdout=subprocess.DEVNULL)
        flags += ["-fprofile-use", "-Werror=missing-profile", "-dumpdir", f"{directory}/"]
        words = run_gcc(source, *flags, f"-fplugin-arg-{PLUGIN.stem}-profiled").split()
        actual = dict(zip(words[::2], map(int, words[1::2])))
        print(name, actual)
        require(all(actual[key] >= expected[key] for key in expected), f"{name}: {actual}")


CHECKS = {"adapter": check_adapter, "profiles": check_profiles, "plugin": check_plugin}
with tempfile.TemporaryDirectory() as temporary_directory:
    CHECKS[sys.argv[1]](pathlib.Path(temporary_directory))
