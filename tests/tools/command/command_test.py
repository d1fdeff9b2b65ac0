"""Tests the subcommands and conventions of `blockfreq` on the text format."""

import os
import pty
import random
import re
import resource
import shutil
import signal
import subprocess
import unittest

from support import COMMAND, ROOT, CommandTest

SUBCOMMANDS = ["top", "dot", "check", "diff", "merge", "infer", "estimate", "layout"]
# The blocks run 10, 40 and 10 times.
LOOP = "function loop 3 10\n1:1\n1:3 2:1\n-\n"
# One call with 20 iterations: the highest frequency, but only 22 executions.
RARE = "function rare 3 1\n1:1\n1:19 2:1\n-\n"
UNWEIGHTED = "function unweighted 3\n1:0\n1:0 2:0\n-\n"


def make_diamond(left, right, name="diamond"):
    return f"function {name} 4 {left + right}\n1:{left} 2:{right}\n3:1\n3:1\n-\n"


def make_version_2(header, *blocks):
    return "\n".join(["version 2", f"function {header}", *blocks, "end\n"])


def make_random_function(generator, name, block_count):
    """Returns the text of a function with the edge counts of 20 random walks, and its block counts."""
    edges = [
        [block + 1] + [generator.randrange(max(0, block - 2), block_count) for _ in range(2)]
        for block in range(block_count - 1)
    ]
    edge_counts = [[0, 0, 0] for _ in edges]
    for _ in range(20):
        block = 0
        while block < len(edges):
            index = generator.randrange(3)
            edge_counts[block][index] += 1
            block = edges[block][index]
    lines = [" ".join(map("{}:{}".format, *row)) for row in zip(edges, edge_counts)]
    text = "\n".join([f"function {name} {block_count} 20", *lines, "-\n"])
    return text, [*map(sum, edge_counts), 20]


def get_block_counts(report):
    return [block["executions"] for block in report["functions"][0]["blocks"]]


class TopTest(CommandTest):
    def test_ranks_by_executions(self):
        report = self.get_json("top", stdin=RARE + LOOP)
        self.assertEqual(report["executions"], 82)
        self.assertEqual([row["function"] for row in report["functions"]], ["loop", "rare"])
        self.assertEqual([row["executions"] for row in report["blocks"]], [40, 20, 10, 10, 1, 1])

    def test_filter_keeps_program_shares(self):
        (row,) = self.get_json("top", "-f", "rare", "-", stdin=RARE + LOOP)["functions"]
        self.assertAlmostEqual(row["share"], 22 / 82)

    def test_stored_counts_override_weights(self):
        text = make_version_2("f 3 10", "count=10 1:1:10", "count=40 1:1:30 2:1:10", "count=10 -")
        self.assertEqual(self.get_executions(stdin=text), {"f": 60})

    def test_largest_count_is_exact(self):
        self.assertEqual(self.get_executions(stdin=f"function f 1 {2**64 - 1}\n-"), {"f": 2**64 - 1})

    def test_reports_estimates(self):
        result = self.run_command("top", stdin=UNWEIGHTED)
        self.assertIn("estimated the missing weights of 1 branch", result.stderr)
        self.assertIn("assumed one call", result.stderr)
        self.assertIn("~", result.stdout)
        self.assertEqual(self.run_command("top", "-q", stdin=UNWEIGHTED).stderr, "")
        self.assertEqual(self.run_command("top", stdin=LOOP).stderr, "")

    def test_reports_endless_region(self):
        result = self.run_command("top", stdin="function spin 1 1\n0:1\n")
        self.assertIn("assumed 4,096 iterations for 1 endless region", result.stderr)
        self.assertIn("~4,096", result.stdout)

    def test_documented_output(self):
        page = (ROOT / "docs/command.md").read_text()
        output = self.run_command("top", ROOT / "examples/collatz.cfg", "-n", "3").stdout
        self.assertIn(f"```text\n{output}```", page)


class DotTest(CommandTest):
    def test_folding_preserves_blocks_and_executions(self):
        text, counts = make_random_function(random.Random(1), "f", 300)
        nodes = self.get_json("dot", "--max-blocks", "10", stdin=text)["nodes"]
        self.assertLessEqual(len(nodes), 16)
        self.assertEqual(sorted(int(b) for node in nodes for b in node["blocks"]), [*range(300)])
        for node in nodes:
            self.assertEqual(node["executions"], sum(counts[int(b)] for b in node["blocks"]))
        self.assertIn([str(counts.index(max(counts)))], [node["blocks"] for node in nodes])
        self.assertEqual(len(self.get_json("dot", "--all", stdin=text)["nodes"]), 300)

    def test_defaults_to_hottest_function(self):
        self.assertEqual(self.get_json("dot", stdin=RARE + LOOP)["function"], "loop")

    @unittest.skipUnless(shutil.which("dot"), "Graphviz is not installed")
    def test_graphviz_shows_names_as_text(self):
        text = make_version_2('a"\\N<b>&lt; 1 7', "name=x@a.c:12 -")
        svg = self.run_program("dot", "-Tsvg", stdin=self.run_command("dot", stdin=text).stdout)
        for expected in ["a&quot;\\N&lt;b&gt;&amp;lt;", ">a.c:12<", ">7 (100.0%)<"]:
            self.assertIn(expected, svg.stdout)


class CheckTest(CommandTest):
    def get_findings(self, text, *arguments, status=1):
        report = self.get_json("check", *arguments, stdin=text, status=status)
        return [(finding["kind"], finding["block"]) for finding in report["findings"]]

    def test_consistent_profile(self):
        self.assertEqual(self.get_findings(LOOP + "function f 2 0\n0:0 1:0\n-", status=0), [])

    def test_unbalanced_counts(self):
        text = make_version_2("f 2 100", "count=100 1:1:100", "count=99 -")
        self.assertEqual(self.get_findings(text), [("unbalanced", "1")])
        self.assertEqual(self.get_findings(text, "--tolerance", "2", status=0), [])
        self.assertIn("<stdin>:2: error: f, block 1", self.run_command("check", stdin=text, status=1).stdout)

    def test_unbalanced_block_counts(self):
        text = make_version_2("f 3", "count=100 1:0 2:0", "count=70 -", "count=70 -")
        self.assertEqual([kind for kind, _ in self.get_findings(text)], ["unbalanced"])

    def test_early_exit_is_warning(self):
        text = make_version_2("f 2 100", "count=100 1:1:99", "count=99 -")
        self.assertEqual(self.get_findings(text, status=0), [("abnormal-flow", "0")])

    def test_weights_as_counts(self):
        self.assertEqual(self.get_findings(LOOP, "--weights-are-counts"), [("unbalanced", "1")])
        self.assertEqual(self.get_findings(make_diamond(3, 4), "--weights-are-counts", status=0), [])

    def test_endless_region_and_missing_weights(self):
        text = "function spin 2 1\n1:1\n1:1\n" + UNWEIGHTED
        expected = [("endless-region", "1"), ("missing-weights", "1")]
        self.assertEqual(self.get_findings(text), expected)
        self.assertEqual(self.get_findings(text, "--ignore", "endless-region"), expected[1:])


class DiffAndMergeTest(CommandTest):
    def write_pair(self, first, second):
        return self.write_file("a.cfg", first), self.write_file("b.cfg", second)

    def test_overlap(self):
        # The arms have a third of the executions, and half of that moves.
        report = self.get_json("diff", *self.write_pair(make_diamond(3, 1), make_diamond(10, 30)))
        self.assertAlmostEqual(report["overlap"], 5 / 6)
        self.assertEqual({row["block"] for row in report["blocks"]}, {"1", "2"})

    def test_changed_cfg(self):
        files = self.write_pair(LOOP, make_diamond(1, 1, "loop"))
        self.assertEqual(self.get_json("diff", *files)["overlap"], 0)
        self.assert_error("b.cfg:1: loop: an earlier file", "merge", *files)
        self.assertEqual(len(self.get_json("merge", "--keep-mismatched", *files)["functions"]), 2)

    def test_weighted_merge(self):
        files = self.write_pair(make_diamond(3, 1), make_diamond(10, 30) + LOOP)
        report = self.get_json("merge", "--weights", "10,1", *files)
        self.assertEqual(get_block_counts(report), [80, 40, 40, 80])
        self.assertEqual(report["functions"][1]["calls"], 10)
        self.assert_error("--weights has 1 value", "merge", "--weights", "1", *files)

    def test_equal_names_match_in_order(self):
        files = self.write_pair(*[make_diamond(1, 1) + make_diamond(2, 3)] * 2)
        self.assertEqual([row["calls"] for row in self.get_json("merge", *files)["functions"]], [4, 10])

    def test_fractional_counts_are_balanced(self):
        merged = self.run_command("merge", stdin="function f 4 1\n1:1 2:1\n3:1\n3:1\n-").stdout
        self.run_command("check", stdin=merged)

    def test_random_profiles_match_their_layout(self):
        generator = random.Random(2)
        for block_count in [2, 9, 40, 200]:
            text, counts = make_random_function(generator, "f", block_count)
            files = self.write_pair(text, self.run_command("layout", stdin=text).stdout)
            self.assertEqual(self.get_json("diff", *files)["overlap"], 1)
            self.assertEqual(get_block_counts(self.get_json("merge", *files)), [2 * c for c in counts])
            self.run_command("check", stdin=self.run_command("merge", *files).stdout)


class TransformTest(CommandTest):
    def test_infer_completes_samples(self):
        text = make_version_2("f 4", "count=10 1:0 2:0", "count=7 3:0", "3:0", "-")
        report = self.get_json("infer", "--period", "100", stdin=text)
        self.assertEqual(get_block_counts(report), [1000, 700, 300, 1000])

    def test_estimate_keeps_stored_weights(self):
        weighted = self.run_command("estimate", stdin=LOOP + UNWEIGHTED).stdout
        self.assertIn("\n1:3 2:1\n", weighted)
        self.run_command("check", stdin=weighted)
        self.assertEqual(self.get_executions(stdin=weighted), self.get_executions(stdin=LOOP + UNWEIGHTED))

    def test_layout_makes_hot_path_fall_through(self):
        (function,) = self.get_json("layout", stdin=make_diamond(0, 9))["functions"]
        self.assertEqual((function["order"], function["cold_block_count"]), ([0, 2, 3, 1], 1))
        self.assertGreater(function["new_score"], function["old_score"])


class ConventionTest(CommandTest):
    def test_help_and_version(self):
        self.assertRegex(self.run_command("--version").stdout, r"^blockfreq \d+\.\d+\.\d+")
        page = (ROOT / "docs/command.md").read_text()
        for name in SUBCOMMANDS:
            help_text = self.run_command(name, "--help").stdout
            self.assertIn(f"Examples:\n  blockfreq {name} ", help_text)
            for option in re.findall(r"--[a-z-]+", help_text):
                self.assertIn(option, page)

    def test_every_subcommand_accepts_degenerate_functions(self):
        name = self.write_file("a.cfg", "function empty 0 1\nfunction unreachable 2 1\n-\n1:1\n")
        for subcommand in SUBCOMMANDS:
            self.get_json(subcommand, name, name)

    def test_errors(self):
        self.assert_error("bad.cfg:2: the edge target", "top", self.write_file("bad.cfg", "function f 1\n7:1"))
        self.assert_error("absent.cfg: No such file", "top", "absent.cfg")
        self.assert_error("Is a directory", "top", ".")
        self.assert_error("no functions", "top")
        self.assert_error("another CFG", "top", stdin=make_version_2("f 1 hash=" + "0" * 16, "-"))
        self.assert_error("expected 2", "diff", stdin=LOOP)
        self.assert_error("no function has an entry count", "merge", stdin=UNWEIGHTED)
        self.assert_error("cannot write LLVM IR", "estimate", "-o", "a.bc", stdin=LOOP)
        self.assert_error("nonesuch", "nonesuch")
        for value in ["-1", "x", "9" * 30]:
            self.assert_error("expected a number", "top", f"--limit={value}")

    def test_function_filter(self):
        mangled = "_ZN2ns3BoxIiE3getEi"
        text = f"function {mangled} 1 1\n-\nfunction forget 1 1\n-\n"
        for pattern in [mangled, "ns::Box<int>::get(int)", "ns::Box::get", "get", "Box::*"]:
            self.assertEqual(self.get_executions("-f", pattern, stdin=text), {"ns::Box<int>::get(int)": 1})
        self.assert_error("no function matches 'et'", "top", "-f", "get", "-f", "et", stdin=text)

    def test_control_characters_are_escaped(self):
        text = "function a%1B[2J%0A%FF 2 1\n1:1\n1:1\n"
        for name, status in [("top", 0), ("check", 1)]:
            self.assertIn("a\\x1B[2J\\x0A\\xFF", self.run_command(name, stdin=text, status=status).stdout)
        self.assertEqual([*self.get_executions(stdin=text)], ["a\x1b[2J\n\ufffd"])

    def test_output_is_replaced_atomically(self):
        path = self.directory / self.write_file("a.cfg", LOOP)
        path.chmod(0o640)
        (self.directory / "link.cfg").symlink_to("a.cfg")

        def limit_file_size():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

        self.assert_error("a.cfg: File too large", "infer", "a.cfg", "-o", "a.cfg", preexec_fn=limit_file_size)
        self.assert_error("<stdin>:5", "infer", "-o", "a.cfg", stdin=RARE + "invalid")
        self.assertEqual(path.read_text(), LOOP)
        self.run_command("merge", "a.cfg", "a.cfg", "-o", "link.cfg")
        self.assertEqual(self.get_executions("a.cfg"), {"loop": 120})
        self.assertEqual(path.stat().st_mode & 0o777, 0o640)
        self.assertEqual(sorted(os.listdir(self.directory)), ["a.cfg", "link.cfg"])

    def test_color_only_on_terminal(self):
        self.assertNotIn("\x1b", self.run_command("top", stdin=LOOP).stdout)
        for no_color in ["", "1"]:
            controller, terminal = pty.openpty()
            environment = os.environ | {"TERM": "xterm", "NO_COLOR": no_color}
            subprocess.run([COMMAND, "top"], input=LOOP.encode(), stdout=terminal, env=environment, check=True)
            self.assertEqual(b"\x1b[1m" in os.read(controller, 4096), not no_color)
            os.close(controller)
            os.close(terminal)

    def test_progress(self):
        self.assertRegex(self.run_command("top", "--progress", stdin=LOOP).stderr, r"<stdin>: \d+%")


if __name__ == "__main__":
    unittest.main()
