"""Checks that the C++17 program in this directory calls every public function, and explicitly
instantiates every public class template over a graph type."""

import re
import sys
from pathlib import Path

DIRECTORY = Path(__file__).resolve().parent
LIBRARY = DIRECTORY.parents[1] / "include" / "blockfreq"
# Constants, and functions that are not templates.
EXEMPT_NAMES = {"default_heuristics", "default_tolerance", "max_blocks", "max_edges"}
EXEMPT_NAMES |= {"describe", "fail"}

exported = set(re.findall(r"using blockfreq::(\w+);", (LIBRARY / "blockfreq.cppm").read_text()))
headers = "".join(path.read_text() for path in LIBRARY.rglob("*.hpp"))
program = "".join(path.read_text() for path in DIRECTORY.glob("*.hpp"))

called = set(re.findall(r"(\w+)[(<]", re.sub(r'//.*|".*?"', "", program)))
# The rule `name` on a Graph calls `plan_name`.
called |= {f"plan_{name}" for name in called}
missing = {name for name in exported if name.islower()} - called - EXEMPT_NAMES

class_templates = set(re.findall(r"<class G>\nclass (?:\[\[\w+\]\] )?(\w+)", headers)) & exported
missing |= {name for name in class_templates if f"template class blockfreq::{name}<" not in program}
if missing:
    sys.exit(f"No header in tests/portability uses: {', '.join(sorted(missing))}")
