"""The analysis, the printer and the dumps."""

import pathlib
import re
import shutil
import subprocess
import tempfile
import unittest

from support import HERE, PluginTest, opt

MODULE = HERE / "show.ll"

PRINTED = r"""block frequencies of @plain:
  %entry: 1, count 7
  %"the \22loop\22": 4, count 28
  %done: 1, count 7
  %dead: 0, count 0
block frequencies of @0:
  %1: 1, guessed branch
  %3: ESTIMATED
  %5: 1
block frequencies of @unoptimized:
  %entry: 1
  %spin: 4096, endless
block frequencies of @"../up #1\0A\22\FF":
  %0: 1
block frequencies of @PLAIN:
  %0: 1
"""

PLAIN_AS_TEXT = (
    "version 2\nfunction plain 4 7\n"
    'name=entry 1:1\nname=the%20"loop" 1:3 2:1\nname=done -\nname=dead 2:1\nend\n'
)

CAUGHT = """
declare void @work()
declare i32 @personality(...)
define void @f(i1 %again) personality ptr @personality {
entry:
  br label %loop
loop:
  invoke void @work() to label %latch unwind label %caught
caught:
  %exception = landingpad { ptr, i32 } catch ptr null
  br label %latch
latch:
  br i1 %again, label %loop, label %done, !prof !{!"branch_weights", i32 999, i32 1}
done:
  ret void
}
"""


class ShowTest(PluginTest):
    def setUp(self) -> None:
        self.directory = pathlib.Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.directory)

    def test_printer_shows_every_defined_function(self) -> None:
        printed = self.run_opt(MODULE, "print<blockfreq>").stderr
        self.assertEqual(re.sub(r"%3: 0\.\d+", "%3: ESTIMATED", printed), PRINTED)

    def test_bitcode_reads_the_same(self) -> None:
        bitcode = self.directory / "show.bc"
        self.run_opt(MODULE, "verify", output=f"-o={bitcode}")
        printed = [self.run_opt(module, "print<blockfreq>").stderr for module in (bitcode, MODULE)]
        self.assertEqual(printed[0], printed[1])

    def test_invoke_without_weights_seldom_unwinds(self) -> None:
        module = self.directory / "invoke.ll"
        module.write_text(CAUGHT)
        printed = self.run_opt(module, "print<blockfreq>").stderr
        pattern = r"%loop: 1000, guessed branch\n  %caught: (\S+)\n  %latch: 1000\n"
        self.assertTrue(0 < float(re.findall(pattern, printed)[0]) < 0.01, printed)
        drawn = self.run_opt(module, "blockfreq-dot").stdout
        self.assertEqual(len(re.findall(r"~[\d.e-]+%", drawn)), 2, drawn)
        self.assertIn("\nname=loop 3:1 2:0\n", self.run_opt(module, "blockfreq-text").stdout)

    def count_analysis_runs(self, between: str) -> int:
        module = self.directory / "foldable.ll"
        module.write_text("define i32 @f(i32 %x) {\n  %y = add i32 %x, 0\n  ret i32 %y\n}\n")
        passes = f"function(require<blockfreq>,require<domtree>,{between},print<blockfreq>)"
        log = self.run_opt(module, passes, "-debug-pass-manager").stderr
        self.assertNotIn("Invalidating analysis: DominatorTreeAnalysis", log)
        return log.count("Running analysis: opt_plugin::FrequencyAnalysis")

    def test_analysis_is_cached_until_anything_changes(self) -> None:
        self.assertEqual(self.count_analysis_runs("no-op-function"), 1)
        self.assertEqual(self.count_analysis_runs("invalidate<blockfreq>"), 2)
        # This pass preserves the CFG's analyses, which says nothing about the weights.
        self.assertEqual(self.count_analysis_runs("instsimplify"), 2)

    def test_text_dump(self) -> None:
        self.assertEqual(
            self.run_opt(MODULE, "blockfreq-text").stdout,
            PLAIN_AS_TEXT + "version 2\nfunction @0 3\n1:0 2:0\n2:1\n-\nend\n"
            "version 2\nfunction unoptimized 2\nname=entry 1:1\nname=spin 1:1\nend\n"
            'version 2\nfunction ../up%20%231%0A"%FF 1\n-\nend\n'
            "version 2\nfunction PLAIN 1\n-\nend\n",
        )

    def test_functions_can_be_chosen(self) -> None:
        result = self.run_opt(MODULE, "blockfreq-text", "-filter-print-funcs=plain")
        self.assertEqual(result.stdout, PLAIN_AS_TEXT)

    def test_dot_names_unnamed_blocks_as_the_file_does(self) -> None:
        graphs = self.run_opt(MODULE, "blockfreq-dot").stdout.split("digraph")[1:]
        self.assertEqual(len(graphs), 5)
        for name in ("@0", "%1", "%3", "%5"):
            self.assertIn(name, graphs[1])

    @unittest.skipUnless(shutil.which("dot"), "Graphviz is not installed")
    def test_graphviz_draws_every_function(self) -> None:
        graphs = self.run_opt(MODULE, "blockfreq-dot").stdout
        drawn = subprocess.run(["dot", "-Tsvg"], input=graphs, capture_output=True, text=True)
        self.assertEqual((drawn.returncode, drawn.stderr), (0, ""))
        self.assertEqual(drawn.stdout.count("</svg>"), 5)
        self.assertIn("the &quot;loop&quot;", drawn.stdout)

    def test_files_have_distinct_names_within_their_directory(self) -> None:
        module = self.directory / "long.ll"
        long_names = "".join(f"define void @{'x' * 300}{end}() {{ ret void }}\n" for end in "ab")
        module.write_text(MODULE.read_text() + long_names)
        target = self.directory / "new" / "dumps"
        self.run_opt(module, "blockfreq-text,blockfreq-dot", f"-blockfreq-dump-dir={target}")
        stems = ["plain", "_0", "unoptimized", "___up__1___", "PLAIN.2", "x" * 100, "x" * 100 + ".2"]
        self.assertCountEqual(
            [path for path in (self.directory / "new").rglob("*") if path.is_file()],
            [target / (stem + extension) for stem in stems for extension in (".cfg", ".dot")],
        )
        self.assertEqual((target / "plain.cfg").read_text(), PLAIN_AS_TEXT)

    def test_unusable_directory_is_an_error(self) -> None:
        blocker = self.directory / "file"
        blocker.touch()
        result = opt(MODULE, "blockfreq-text", f"-blockfreq-dump-dir={blocker}/dumps")
        self.assertEqual(result.returncode, 1)
        self.assertIn(f"{blocker}/dumps", result.stderr)


if __name__ == "__main__":
    unittest.main()
