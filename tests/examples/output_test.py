"""Checks the output of the examples that print a result instead of asserting it.

The environment variables HEAT and DOT name the programs.
"""

import os
import subprocess
import unittest
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]


def run_program(variable, *arguments, **options):
    command = [os.environ[variable], *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def list_labels_and_colors(svg):
    """What the picture shows, without the coordinates, which depend on Graphviz's version."""
    elements = list(ElementTree.fromstring(svg).iter())
    labels = sorted(element.text for element in elements if element.tag.endswith("}text"))
    return labels, {element.get("fill") for element in elements} - {"transparent", "none"}


class Heat(unittest.TestCase):
    def test_matches_the_picture_in_the_docs(self):
        result = run_program("HEAT")
        self.assertEqual(result.returncode, 0, result.stderr)
        labels, colors = list_labels_and_colors(
            run_program("DOT", "-Tsvg", input=result.stdout).stdout
        )
        # 999/1000 of the calls enter the loop, which exits once in 20 iterations.
        self.assertIn("19.98", labels)
        documented = list_labels_and_colors((ROOT / "docs" / "heat.svg").read_text())
        self.assertEqual((labels, colors), documented, "regenerate docs/heat.svg: see docs/dot.md")


if __name__ == "__main__":
    unittest.main()
