"""Runs the program that BLOCKFREQ_COMMAND names, in a temporary directory."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
COMMAND = os.path.abspath(os.environ["BLOCKFREQ_COMMAND"])


class CommandTest(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write_file(self, name, text):
        (self.directory / name).write_text(text)
        return name

    def run_program(self, *arguments, stdin="", status=0, **options):
        result = subprocess.run(
            arguments, input=stdin, cwd=self.directory, capture_output=True, text=True, **options
        )
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result

    def run_command(self, *arguments, **options):
        return self.run_program(COMMAND, *arguments, **options)

    def get_json(self, *arguments, **options):
        return json.loads(self.run_command(*arguments, "--json", **options).stdout)

    def get_executions(self, *arguments, **options):
        """The executions of each function that ran, by demangled name."""
        rows = self.get_json("top", "-n", "0", *arguments, **options)["functions"]
        return {row["demangled"]: row["executions"] for row in rows}

    def assert_error(self, expected, *arguments, **options):
        result = self.run_command(*arguments, status=2, **options)
        self.assertIn(expected, result.stderr)
        self.assertEqual(result.stdout, "")
