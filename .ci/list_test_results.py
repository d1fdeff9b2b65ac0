"""Prints `ok`, `skipped` or `FAILED`, and the name, for each test in a testlog.json of Meson."""

import json
import sys
from pathlib import Path

RESULTS = {"OK": "ok", "EXPECTEDFAIL": "ok", "SKIP": "skipped"}

for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines():
    test = json.loads(line)
    print(RESULTS.get(test["result"], "FAILED"), test["name"])
