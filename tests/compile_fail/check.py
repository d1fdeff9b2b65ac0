"""Checks that misuse does not compile, and that the error names the fault.

Usage: check.py INCLUDE_DIR COMPILER [FLAG...]

Each .cpp file below this directory holds cases of this form, and may start with `// standard: c++20`:

    #if CASE == 1  // error: a regular expression that the compiler's message must match
    auto invalid = 120_percent;
    #else
    auto twin = 100_percent;
    #endif

With CASE as 0 the file must compile without a warning, which shows that each case fails for its
own reason. A file with the line `// errors: 1` allows each case only one error.
"""

import functools
import pathlib
import re
import subprocess
import sys
import tempfile

include_directory, *compiler = sys.argv[1:]


def run_compiler(standard, *arguments):
    command = [*compiler, f"-std={standard}", "-Werror", f"-I{include_directory}", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@functools.cache
def precompile_header(standard, includes):
    """Returns a header with `includes`. Both compilers find its .gch file through -include."""
    header = pathlib.Path(tempfile.mkdtemp(dir=work_directory)) / "precompiled.hpp"
    header.write_text(includes)
    run_compiler(standard, "-x", "c++-header", header, "-o", f"{header}.gch")
    return header


def compile_case(path, case):
    text = path.read_text()
    match = re.search(r"^// standard: (\S+)", text, re.MULTILINE)
    standard = match[1] if match else "c++17"
    # Parsing the library takes longer than a case does.
    leading_includes = re.match(r"(?://.*\n|\n)*((?:#include <.*\n)*)", text)[1]
    header = precompile_header(standard, leading_includes)
    return run_compiler(standard, "-fsyntax-only", "-include", header, f"-DCASE={case}", path)


def extract_diagnostics(output):
    """Drops quoted source lines, where the expected text would always be found."""
    return "\n".join(re.findall(r": (?:fatal error|error|note): (.*)", output))


def find_errors(path):
    text = path.read_text()
    cases = re.findall(r"^#(?:el)?if CASE == (\d+) +// error: (.+)$", text, re.MULTILINE)
    if not cases or len(dict(cases)) != text.count("CASE =="):
        yield f"{path}: every case needs its own number and an expected error"
    twin = compile_case(path, 0)
    if twin.returncode != 0:
        yield f"{path}: the twins do not compile:\n{twin.stderr}"
    for case, expected in cases:
        result = compile_case(path, case)
        if result.returncode == 0:
            yield f"{path}: case {case} compiles"
        elif not re.search(expected, extract_diagnostics(result.stderr)):
            yield f"{path}: case {case} does not say '{expected}':\n{result.stderr}"
        elif "// errors: 1" in text and result.stderr.count(": error: ") != 1:
            yield f"{path}: case {case} gives more than one error:\n{result.stderr}"


paths = sorted(pathlib.Path(__file__).parent.rglob("*.cpp"))
with tempfile.TemporaryDirectory() as work_directory:
    errors = [error for path in paths for error in find_errors(path)]
sys.exit("\n".join(errors) or (0 if paths else "no cases found"))
