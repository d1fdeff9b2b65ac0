"""Prints the version that the given version.hpp defines. Meson's project() cannot read a header."""

import pathlib
import re
import sys

header = pathlib.Path(sys.argv[1]).read_text(encoding="utf-8")
parts = dict(re.findall(r"#define BLOCKFREQ_VERSION_(\w+) (\d+)", header))
print("{MAJOR}.{MINOR}.{PATCH}".format_map(parts))
