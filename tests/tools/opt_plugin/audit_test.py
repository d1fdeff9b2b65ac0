"""The audit. Frequencies after a pass are worked out from the weights that LLVM 22 writes."""

import pathlib
import re
import tempfile
import unittest

from support import HERE, PluginTest, opt

FAULTS = HERE.parents[2] / "tools/opt_plugin/faults.ll"
EXPECTED_DIAGNOSTICS = HERE / "expected_diagnostics.ll"
NO_PROFILE = (
    "warning: -blockfreq-audit: no audited function had a profile, so nothing was compared\n"
)
UNROLL_BY_FOUR = ("-unroll-runtime", "-unroll-count=4")


class FaultTest(PluginTest):
    def test_report_names_pass_callee_function_and_both_values(self) -> None:
        self.assertIn(
            "blockfreq-audit: lower-switch changed calls to @work in @skewed_switch"
            " from 0.9 to 0.5 per entry (a branch has no weights)\n",
            self.run_opt(FAULTS, "lower-switch", "-blockfreq-audit=lower-switch").stderr,
        )

    def test_partial_unrolling(self) -> None:
        changes = self.audit(FAULTS, "loop-unroll", *UNROLL_BY_FOUR, "-unroll-runtime-epilog=false")
        self.assert_change(changes["loop-unroll", "@constant_trips", "@work"], 25, 1 + 4 * 24)
        before, after = changes["loop-unroll", "@runtime_trips", "@work"]
        self.assertEqual(before, 20)
        self.assertAlmostEqual(after, 4 * 20, delta=1)

    def test_correct_unrolling_and_peeling_are_not_reported(self) -> None:
        epilogue = (*UNROLL_BY_FOUR, "-unroll-runtime-epilog=true")
        for options in epilogue, ("-unroll-force-peel-count=2",):
            changes = self.audit(FAULTS, "loop-unroll", *options)
            self.assertNotIn(("loop-unroll", "@runtime_trips", "@work"), changes)
            result = self.run_opt(FAULTS, "loop-unroll", *options, output="-S")
            self.assertRegex(result.stdout, r"%fewer\.(epil|peel)")

    def test_pass_that_deletes_its_loop(self) -> None:
        changes = self.audit(FAULTS, "loop-unroll-full", of="loop-unroll-full")
        self.assertEqual(
            changes,
            {
                ("loop-unroll-full", "@short_search", "@test"): (2, 1 + 1 / 2 + 1 / 4),
                ("loop-unroll-full", "@short_search", "@found"): (1, 7 / 8),
                ("loop-unroll-full", "@short_search", "@missed"): (0, 1 / 8),
            },
        )

    def test_unswitching(self) -> None:
        name = "simple-loop-unswitch"
        changes = self.audit(FAULTS, f"{name}<nontrivial>", of=f"{name}<nontrivial>")
        self.assert_change(changes[name, "@invariant_exit", "@missed"], 0.5, 0.1)
        self.assert_change(changes[name, "@invariant_exit", "@test"], 4.5, 0.9 * 9)
        trips = (19 + 1 / (1 - 0.9 * 18 / 19)) / 2
        self.assert_change(changes[name, "@invariant_choice", "@work"], 10, trips)

    def test_each_loop_pass_is_reported_for_its_own_changes(self) -> None:
        passes = "loop-mssa(licm,simple-loop-unswitch,loop-instsimplify,loop-rotate,indvars)"
        reported = {key[:2] for key in self.audit(FAULTS, passes)}
        rotation = ("loop-rotate", "@second_exit")
        self.assertEqual(reported, {("simple-loop-unswitch", "@invariant_exit"), rotation})
        named = self.audit(FAULTS, passes, of="licm,loop-rotate,indvars")
        self.assertEqual({key[:2] for key in named}, {rotation})

    def test_pass_inside_a_default_pipeline(self) -> None:
        changes = self.audit(FAULTS, "default<O2>", of="loop-unroll-full")
        self.assertEqual(changes["loop-unroll-full", "@short_search", "@test"], (2, 1.75))

    def test_faults_are_not_hidden_by_their_surroundings(self) -> None:
        self.assertEqual(
            self.audit(EXPECTED_DIAGNOSTICS, "lower-switch"),
            {
                ("lower-switch", '@"no entry count"', "indirect calls"): (0.2, 0.5),
                ("lower-switch", "@entered_once", "@work"): (0.2, 0.5),
                ("lower-switch", "@among_unknowns", "@work"): (0.2, 0.5),
                ("lower-switch", "@after_invoke", "@work"): (0.2, 0.5),
            },
        )

    def test_module_pass(self) -> None:
        passes = "function(loop-simplify),loop-extract"
        changes = self.audit(EXPECTED_DIAGNOSTICS, passes, of="loop-extract")
        self.assertEqual(changes, {("loop-extract", "@two_exits", "@work"): (0.1, 0.5)})


class NoDiagnosticsTest(PluginTest):
    def test_correct_changes_are_not_reported(self) -> None:
        shared, *cases = re.split(r"^; CASE ", (HERE / "no_diagnostics.ll").read_text(), flags=re.M)
        self.assertTrue(cases)
        with tempfile.TemporaryDirectory() as directory:
            module = pathlib.Path(directory) / "case.ll"
            for case in cases:
                title, body = case.split("\n", 1)
                passes, *options = title.split(": ")[1].split()
                module.write_text(shared + body)
                with self.subTest(title):
                    audited = (*options, "-blockfreq-audit=all")
                    result = self.run_opt(module, passes, *audited, output="-S")
                    self.assertEqual(result.stderr, NO_PROFILE if "; NO PROFILE" in body else "")
                    for totals in re.findall("^; TOTALS (.*)", body, re.M):
                        named = (*options, f"-blockfreq-audit={passes}", "-blockfreq-audit-summary")
                        self.assertIn(totals, self.run_opt(module, passes, *named).stderr)
                    # The pass must have done more than put loops into their normal form.
                    untouched = self.run_opt(module, "lcssa", output="-S")
                    self.assertNotEqual(result.stdout, untouched.stdout)

    def test_audit_does_not_change_the_module(self) -> None:
        plain = self.run_opt(FAULTS, "default<O3>", output="-S")
        audited = self.run_opt(FAULTS, "default<O3>", "-blockfreq-audit=all", output="-S")
        self.assertIn("blockfreq-audit", audited.stderr)
        self.assertEqual(audited.stdout, plain.stdout)


class OptionTest(PluginTest):
    def test_tolerance_is_relative_to_the_larger_value(self) -> None:
        for tolerance, callees in ("0.44", {"@work", "@found"}), ("0.45", {"@found"}):
            changes = self.audit(FAULTS, "lower-switch", f"-blockfreq-audit-tolerance={tolerance}")
            self.assertEqual({key[2] for key in changes}, callees)

    def test_bad_options_are_errors(self) -> None:
        for option, message in (
            ("-blockfreq-audit=loop-rotat", "-blockfreq-audit: unknown pass name 'loop-rotat'"),
            ("-blockfreq-audit=", "-blockfreq-audit: "),
            ("-blockfreq-audit-tolerance=-1", "must be at least 0 and less than 1"),
            ("-blockfreq-audit-tolerance=1", "must be at least 0 and less than 1"),
        ):
            with self.subTest(option):
                result = opt(FAULTS, "sccp", "-blockfreq-audit=sccp", option)
                self.assertEqual(result.returncode, 1)
                self.assertIn(message, result.stderr)

    def test_pass_that_never_ran_is_a_warning(self) -> None:
        self.assertEqual(
            self.run_opt(FAULTS, "sccp", "-blockfreq-audit=sccp,gvn").stderr,
            "warning: -blockfreq-audit: 'gvn' never ran\n",
        )

    def test_file_without_a_profile_is_a_warning(self) -> None:
        with tempfile.TemporaryDirectory() as directory:
            module = pathlib.Path(directory) / "bare.ll"
            module.write_text("define void @f() {\n  ret void\n}\n")
            for passes in "all", "sccp":
                result = self.run_opt(module, "sccp", f"-blockfreq-audit={passes}")
                self.assertEqual(result.stderr, NO_PROFILE)

    def test_audit_options_need_an_audit(self) -> None:
        for option in "-blockfreq-audit-summary", "-blockfreq-audit-tolerance=0.1":
            result = opt(FAULTS, "sccp", option)
            self.assertEqual(result.returncode, 1)
            self.assertIn(f"{option.partition('=')[0]} needs -blockfreq-audit=", result.stderr)

    def test_summary_of_all_passes_leaves_out_idle_ones(self) -> None:
        with tempfile.TemporaryDirectory() as directory:
            module = pathlib.Path(directory) / "no_calls.ll"
            module.write_text(
                'define void @f() !prof !{!"function_entry_count", i64 1} {\n'
                "  br label %next\nnext:\n  ret void\n}\n"
            )
            for passes, listed in ("all", []), ("sccp,simplifycfg", ["sccp"]):
                options = (f"-blockfreq-audit={passes}", "-blockfreq-audit-summary")
                text = self.run_opt(module, "sccp,simplifycfg", *options).stderr
                self.assertEqual(re.findall(r"summary: (\S+): ", text), [*listed, "simplifycfg"])

    def test_summary_covers_function_and_cgscc_passes(self) -> None:
        passes = "function-attrs,function(lower-switch)"
        options = ("-blockfreq-audit=function-attrs,lower-switch", "-blockfreq-audit-summary")
        # One determined callee in each of three functions, and two in each of the others.
        self.assertEqual(
            self.run_opt(EXPECTED_DIAGNOSTICS, passes, *options).stderr.splitlines()[-2:],
            [
                "blockfreq-audit summary: function-attrs: 0 graphs changed,"
                " 7 callees compared, 0 unavoidable, 0 reported",
                "blockfreq-audit summary: lower-switch: 4 graphs changed,"
                " 7 callees compared, 0 unavoidable, 4 reported",
            ],
        )


if __name__ == "__main__":
    unittest.main()
