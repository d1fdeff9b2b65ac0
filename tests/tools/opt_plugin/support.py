"""Runs the real `opt` with the plugin. Meson says where both are."""

import os
import pathlib
import re
import subprocess
import unittest

HERE = pathlib.Path(__file__).resolve().parent
REPORT = re.compile(
    r"^blockfreq-audit: (\S+) changed (?:calls to )?(.*) in (@.*) from (\S+) to (\S+) per entry", re.M
)

# The frequencies before and after, by pass, function and callee.
Changes = dict[tuple[str, str, str], tuple[float, float]]


def opt(
    module: pathlib.Path, passes: str, *options: str, output: str = "-disable-output"
) -> "subprocess.CompletedProcess[str]":
    plugin = os.environ["BLOCKFREQ_OPT_PLUGIN"]
    command = [os.environ["BLOCKFREQ_OPT"], f"-load-pass-plugin={plugin}", f"-passes={passes}"]
    return subprocess.run(
        [*command, output, *options, str(module)],
        capture_output=True,
        text=True,
        errors="surrogateescape",
        check=False,
    )


class PluginTest(unittest.TestCase):
    maxDiff = None

    def run_opt(
        self, module: pathlib.Path, passes: str, *options: str, output: str = "-disable-output"
    ) -> "subprocess.CompletedProcess[str]":
        result = opt(module, passes, *options, output=output)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result

    def audit(self, module: pathlib.Path, passes: str, *options: str, of: str = "all") -> Changes:
        text = self.run_opt(module, passes, f"-blockfreq-audit={of}", *options).stderr
        reports = REPORT.findall(text)
        self.assertEqual(len(reports), len(text.splitlines()), text)
        return {(by, caller, callee): (float(a), float(b)) for by, callee, caller, a, b in reports}

    def assert_change(self, change: tuple[float, float], before: float, after: float) -> None:
        """To the six digits that are printed."""
        self.assertAlmostEqual(change[0], before, delta=before * 1e-5)
        self.assertAlmostEqual(change[1], after, delta=after * 1e-5)
