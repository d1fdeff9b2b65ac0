"""Profiles a program with BLOCKFREQ_GCC, and reads the dump of BLOCKFREQ_GCC_PLUGIN."""

import math
import os
import shutil
import unittest

from support import ROOT, CommandTest

GCC = os.environ["BLOCKFREQ_GCC"]
PLUGIN = "-fplugin=" + os.path.abspath(os.environ["BLOCKFREQ_GCC_PLUGIN"])
DUMP = "-fplugin-arg-frequencies-dump"


class GccDumpTest(CommandTest):
    def setUp(self):
        super().setUp()
        shutil.copy(ROOT / "examples/collatz.c", self.directory)

    def test_measured_counts(self):
        flags = ["-O1", "-fno-inline", "collatz.c", "-o", "collatz"]
        self.run_program(GCC, *flags, "-fprofile-generate")
        self.run_program("./collatz")
        self.run_program(GCC, *flags, "-fprofile-use", PLUGIN, DUMP)
        self.run_command("check", "collatz.cfg")

        primes = [n for n in range(2, 100_000) if all(n % d for d in range(2, math.isqrt(n) + 1))]
        odd_step_count = 0
        for number in primes:
            while number != 1:
                odd_step_count += number % 2
                number = 3 * number + 1 if number % 2 else number // 2
        for path in ["collatz.cfg", ROOT / "examples/collatz.cfg"]:
            report = self.get_json("top", path, "-n", "0")
            calls = {row["function"]: row["calls"] for row in report["functions"]}
            self.assertEqual(calls, {"main": 1, "is_prime": 99_998, "count_steps": len(primes)})
            counts = [row["executions"] for row in report["blocks"] if row["source"] == "collatz.c:18"]
            self.assertEqual(counts, [odd_step_count])

    def test_without_profile(self):
        self.run_program(GCC, "-c", "collatz.c", PLUGIN, DUMP + "=other.cfg")
        self.assertIn("estimated the missing weights", self.run_command("top", "other.cfg").stderr)

    def test_unwritable_path(self):
        result = self.run_program(GCC, "-c", "collatz.c", PLUGIN, DUMP + "=absent/a.cfg", status=1)
        self.assertIn("cannot write", result.stderr)


if __name__ == "__main__":
    unittest.main()
