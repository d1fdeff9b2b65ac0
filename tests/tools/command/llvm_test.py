"""Tests `blockfreq` on LLVM IR. BLOCKFREQ_LLVM_AS names the assembler."""

import os
import unittest

from support import CommandTest

# `main` runs its loop, and so calls `leaf`, 50 times.
MODULE = """
define internal void @_Z4leafv() !prof !0 {
  ret void
}
define void @main(i1 %again) !prof !1 !dbg !4 {
entry:
  br label %loop
loop:
  call void @_Z4leafv(), !dbg !7
  br i1 %again, label %loop, label %done, !prof !2
done:
  ret void
}
!llvm.module.flags = !{!3}
!llvm.dbg.cu = !{!5}
!0 = !{!"function_entry_count", i64 50}
!1 = !{!"function_entry_count", i64 1}
!2 = !{!"branch_weights", i32 49, i32 1}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DISubprogram(name: "main", file: !6, unit: !5, spFlags: DISPFlagDefinition)
!5 = distinct !DICompileUnit(language: DW_LANG_C11, file: !6)
!6 = !DIFile(filename: "main.c", directory: "")
!7 = !DILocation(line: 12, scope: !4)
"""


class LlvmTest(CommandTest):
    def test_text_bitcode_and_conversion_agree(self):
        self.run_program(os.environ["BLOCKFREQ_LLVM_AS"], self.write_file("a.ll", MODULE))
        self.run_command("infer", "-o", "a.cfg", stdin=MODULE)
        for name in ["a.ll", "a.bc", "a.cfg"]:
            self.assertEqual(self.get_executions(name), {"main": 52, "leaf()": 50})
            (row,) = self.get_json("top", name, "-n", "1", "-f", "main")["blocks"]
            self.assertEqual((row["block"], row["source"]), ("loop", "main.c:12"))

    def test_missing_entry_count_follows_call_graph(self):
        self.assertEqual(self.get_executions(stdin=MODULE.replace(" !prof !0", ""))["leaf()"], 50)

    def test_missing_weights_are_estimated(self):
        module = MODULE.replace(", !prof !2", "").replace(" !prof !0", "")
        executions = self.get_executions(stdin=module)
        self.assertAlmostEqual(executions["main"], executions["leaf()"] + 2)
        self.assertIn("missing weights of 1 branch", self.run_command("top", stdin=module).stderr)

    def test_call_graph_check(self):
        self.run_command("check", stdin=MODULE)
        # An externally visible function may have callers in other modules.
        for linkage, count, status in [("internal", 60, 1), ("", 60, 0), ("", 40, 1)]:
            module = MODULE.replace("internal", linkage).replace("i64 50", f"i64 {count}")
            output = self.run_command("check", stdin=module, status=status).stdout
            self.assertEqual(f"leaf(): the entry count is {count}" in output, status == 1)

    def test_invalid_modules(self):
        self.assert_error("a.ll:2: ", "top", self.write_file("a.ll", "define void @f() {\n  nonsense\n}"))
        self.assert_error("invalid module", "top", stdin="define void @f() {\nentry:\n  br label %entry\n}")
        (self.directory / "a.bc").write_bytes(b"BC\xc0\xde\x35\x14\0\0")
        self.assert_error("a.bc: ", "top", "a.bc")


if __name__ == "__main__":
    unittest.main()
