"""Checks that every header that needs no host compiles when it is included alone.

Usage: compile_headers.py COMPILER [FLAG...]

One translation unit checks a chain of headers, each of which includes the one before it. Each
header then sees exactly the declarations that it would see alone, and the compiler runs once per
chain instead of once per header.
"""

import functools
import re
import subprocess
import sys
from pathlib import Path

LIBRARY = Path(__file__).resolve().parents[2] / "include" / "blockfreq"


@functools.cache
def get_transitive_includes(header):
    names = re.findall(r'^#include "(.*)"', header.read_text(), re.MULTILINE)
    direct = {(header.parent / name).resolve() for name in names}
    return direct.union(*map(get_transitive_includes, direct))


def partition_into_chains(headers):
    chains = []
    for header in sorted(
        headers, key=lambda header: (len(get_transitive_includes(header)), header)
    ):
        candidates = [chain for chain in chains if chain[-1] in get_transitive_includes(header)]
        if candidates:
            max(candidates, key=lambda chain: len(get_transitive_includes(chain[-1]))).append(
                header
            )
        else:
            chains.append([header])
    return chains


def compile_chain(chain):
    source = "".join(f'#include "{header}"\n' for header in chain)
    command = [*sys.argv[1:], "-fsyntax-only", "-x", "c++", "-"]
    return subprocess.run(command, input=source, text=True, check=False).returncode == 0


headers = [
    path for path in LIBRARY.rglob("*.hpp") if "adapters" not in path.relative_to(LIBRARY).parts
]
results = [compile_chain(chain) for chain in partition_into_chains(headers)]
print(f"{len(headers)} headers in {len(results)} translation units")
sys.exit(0 if results and all(results) else 1)
