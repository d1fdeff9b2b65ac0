"""The audit on the corpus: its reduced faults, with the figures that they state, and a program."""

import os
import pathlib
import unittest

from support import PluginTest

CORPUS = pathlib.Path(os.environ["BLOCKFREQ_CORPUS"])
UNROLL_BY_FOUR = ("-unroll-runtime", "-unroll-count=4")


class CorpusTest(PluginTest):
    def assert_stated(self, change: tuple[float, float], before: float, after: float) -> None:
        """The files state their figures to two or three digits."""
        self.assertEqual(change[0], before)
        self.assertAlmostEqual(change[1], after, delta=after / 100)

    def test_rotation(self) -> None:
        changes = self.audit(CORPUS / "reports/rotate.ll", "loop(loop-rotate)", of="loop-rotate")
        self.assert_stated(changes["loop-rotate", "@two_exits", "@first_exit"], 0.2, 0.19)
        self.assert_stated(changes["loop-rotate", "@two_exits", "@second_exit"], 0.8, 0.81)

    def test_unswitching(self) -> None:
        name = "simple-loop-unswitch"
        changes = self.audit(CORPUS / "reports/unswitch.ll", f"loop-mssa({name})", of=name)
        self.assert_change(changes[name, "@invariant_exit", "@first_exit"], 0.5, 1 / 101)
        self.assert_change(changes[name, "@invariant_exit", "@more"], 50, 10000 / 101)

    def test_unrolling(self) -> None:
        module = CORPUS / "reports/unroll.ll"
        changes = self.audit(module, "loop-unroll", *UNROLL_BY_FOUR, "-unroll-runtime-epilog=false")
        self.assert_stated(changes["loop-unroll", "@counted", "@work"], 10, 39.7)
        epilogue = (*UNROLL_BY_FOUR, "-unroll-runtime-epilog=true")
        for options in epilogue, ("-unroll-force-peel-count=2",):
            self.assertEqual(self.audit(module, "loop-unroll", *options), {})

    def test_a_whole_pipeline_on_a_real_program_has_no_reports(self) -> None:
        self.assertEqual(self.audit(CORPUS / "ir/zlib.bc", "default<O2>"), {})


if __name__ == "__main__":
    unittest.main()
