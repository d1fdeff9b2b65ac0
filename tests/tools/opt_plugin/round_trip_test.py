"""Instruments real programs, runs and annotates them, and compares with a counter on every edge."""

import collections
import os
import pathlib
import re
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import Iterator

from support import HERE, PluginTest, opt

CLANG = os.environ["BLOCKFREQ_CLANG"]
RUNTIME = os.environ["BLOCKFREQ_RUNTIME"]
EXITS = HERE / "exits.c"
CALCULATOR = HERE.parents[1] / "adapters/gcc/calculator.cpp"

FUNCTION = re.compile(r"^(define [^\n]*?(@[^(]+)\([^\n]*)\n(.*?)^}", re.M | re.S)
OPCODES = "br|switch|indirectbr|invoke|ret|resume|unreachable"
TERMINATOR = re.compile(rf"^  (?:%\S+ = )?(?:{OPCODES})\b", re.M)
BLOCK_PREFIX = re.compile(r"(?:  %\S+ = (?:phi|landingpad) .*\n(?: {10}.*\n)*)*")

# Blocks are numbered from 1, and the edge from block 0 is the function's entry.
EDGE_RECORDER = r"""
#include <stdio.h>
static struct { long key, count; } table[1 << 16];
void record_edge(long source, long target) {
  const long key = source << 32 | target;
  unsigned short index = (unsigned short)(source * 31 + target * 977);
  while (table[index].count != 0 && table[index].key != key) ++index;
  table[index].key = key;
  ++table[index].count;
}
__attribute__((destructor(101))) static void print_edges(void) {
  for (int i = 0; i < 1 << 16; ++i) {
    const long key = table[i].key, count = table[i].count;
    if (count != 0) fprintf(stderr, "%ld %ld %ld\n", key >> 32, key & 0xFFFFFFFF, count);
  }
}
"""


def split_blocks(body: str) -> Iterator[tuple[str, str]]:
    """Yields the label and the instructions of each block."""
    for text in body.strip("\n").split("\n\n"):
        label_line, instructions = text.split("\n", 1)
        yield label_line.split(":")[0], instructions + "\n"


def count_every_edge(module: str) -> tuple[str, dict[tuple[str, str], int]]:
    """Makes each block record which one ran before it. Also returns the numbers of the blocks."""
    numbers: dict[tuple[str, str], int] = {}

    def rewrite(function: re.Match[str]) -> str:
        text = function[1] + "\n"
        for index, (label, instructions) in enumerate(split_blocks(function[3])):
            number = numbers[function[2], label] = len(numbers) + 1
            start = BLOCK_PREFIX.match(instructions).end()
            end = TERMINATOR.search(instructions).start()
            text += f"{label}:\n{instructions[:start]}"
            if index == 0:
                text += "  %previous.block = alloca i64\n  store i64 0, ptr %previous.block\n"
            text += f"  %source.{number} = load volatile i64, ptr %previous.block\n"
            text += f"  call void @record_edge(i64 %source.{number}, i64 {number})\n"
            text += instructions[start:end]
            text += f"  store volatile i64 {number}, ptr %previous.block\n{instructions[end:]}"
        return text + "}"

    return FUNCTION.sub(rewrite, module) + "declare void @record_edge(i64, i64)\n", numbers


def read_metadata(module: str) -> dict[str, list[int]]:
    """The integers of each `!prof` node."""
    pattern = r'^(!\d+) = !\{!"(?:branch_weights|function_entry_count)"(.*)\}'
    nodes = re.findall(pattern, module, re.M)
    return {name: list(map(int, re.findall(r"i\d+ (\d+)", text))) for name, text in nodes}


def run(*command: object, counters: pathlib.Path | None = None) -> subprocess.CompletedProcess[str]:
    environment = os.environ | {"BLOCKFREQ_COUNTERS": str(counters or "")}
    arguments = list(map(str, command))
    result = subprocess.run(arguments, env=environment, capture_output=True, text=True, check=False)
    assert result.returncode == 0, f"{arguments}: {result.stderr}"
    return result


class RoundTripTest(PluginTest):
    def setUp(self) -> None:
        self.directory = pathlib.Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.directory)
        self.module = self.directory / "module.ll"
        self.program = self.directory / "instrumented"
        self.counters = self.directory / "run.counters"

    def build(self, source: pathlib.Path, level: str = "-O1", *libraries: str) -> None:
        flags = [level, "-Xclang", "-disable-O0-optnone", "-emit-llvm", "-c"]
        run(CLANG, *flags, source, "-o", self.directory / "module.bc")
        named = self.run_opt(self.directory / "module.bc", "instnamer", output="-S")
        self.module.write_text(named.stdout)
        bitcode = self.directory / "instrumented.bc"
        self.run_opt(self.module, "blockfreq-instrument,verify", output=f"-o={bitcode}")
        run(CLANG, level, bitcode, RUNTIME, *libraries, "-o", self.program)

    def annotate(self, *files: pathlib.Path) -> subprocess.CompletedProcess[str]:
        option = "-blockfreq-counters=" + ",".join(map(str, files))
        return opt(self.module, "blockfreq-annotate,verify", option, output="-S")

    def check_round_trip(self, source: pathlib.Path, level: str, *libraries: str) -> int:
        """Merges two runs. Returns the number of edges that were taken and compared."""
        self.build(source, level, *libraries)
        reference, numbers = count_every_edge(self.module.read_text())
        sources = [self.directory / "reference.ll", self.directory / "recorder.c"]
        sources[0].write_text(reference)
        sources[1].write_text(EDGE_RECORDER)
        run(CLANG, *sources, *libraries, "-o", self.directory / "reference")

        expected: collections.Counter[tuple[int, int]] = collections.Counter()
        for seed in 1, 2:
            result = run(self.directory / "reference", seed)
            for line in result.stderr.splitlines():
                source_number, target_number, count = map(int, line.split())
                expected[source_number, target_number] += count
            instrumented = run(self.program, seed, counters=self.counters)
            self.assertEqual((instrumented.stdout, instrumented.stderr), (result.stdout, ""))

        annotated = self.annotate(self.counters)
        self.assertEqual((annotated.returncode, annotated.stderr), (0, ""))
        self.assertIn('!"ProfileSummary"', annotated.stdout)
        metadata = read_metadata(annotated.stdout)
        edge_count = 0
        for header, name, body in FUNCTION.findall(annotated.stdout):
            blocks = list(split_blocks(body))
            entry_count = metadata[re.search(r"!prof (!\d+)", header)[1]]
            self.assertEqual(entry_count, [expected[0, numbers[name, blocks[0][0]]]], name)
            for label, instructions in blocks:
                terminator = instructions[TERMINATOR.search(instructions).start() :]
                targets = re.findall(r"label %([^\s,\]]+)", terminator)
                if len(targets) < 2:
                    continue
                node = re.search(r"!prof (!\d+)", terminator)
                actual = dict.fromkeys(targets, 0)
                for target, weight in zip(targets, metadata[node[1]] if node else []):
                    actual[target] += weight
                counts = {to: expected[numbers[name, label], numbers[name, to]] for to in targets}
                self.assertEqual(actual, counts, f"{name}, block {label}")
                edge_count += sum(count != 0 for count in counts.values())
        return edge_count

    def test_c_with_exit_and_longjmp(self) -> None:
        for level in "-O0", "-O2":
            with self.subTest(level):
                self.counters.unlink(missing_ok=True)
                self.assertGreater(self.check_round_trip(EXITS, level), 20)

    def test_cpp_with_exceptions(self) -> None:
        self.assertGreater(self.check_round_trip(CALCULATOR, "-O1", "-lstdc++"), 100)

    def test_files_add_up_like_runs(self) -> None:
        self.build(EXITS)
        files = [self.directory / "first", self.directory / "second"]
        for seed, file in enumerate(files):
            run(self.program, seed, counters=file)
            run(self.program, seed, counters=self.counters)
        merged = self.annotate(self.counters).stdout
        self.assertIn('"function_entry_count", i64 6000', merged)
        self.assertEqual(self.annotate(*files).stdout, merged)

    def test_unusable_counters_are_errors(self) -> None:
        self.build(EXITS)
        run(self.program, counters=self.counters)
        damaged = self.directory / "damaged"
        truncated = self.counters.read_bytes()[:-8]
        for content, message in (b"text", "not a counter file"), (truncated, "truncated"):
            damaged.write_bytes(content)
            self.assert_error(self.annotate(damaged), message)
            self.assertIn(message, run(self.program, counters=damaged).stderr)
            self.assertEqual(damaged.read_bytes(), content)
        self.assert_error(self.annotate(self.directory / "absent"), "No such file")
        self.assert_error(opt(self.module, "blockfreq-annotate"), "needs -blockfreq-counters")
        twice = opt(self.module, "blockfreq-instrument,blockfreq-instrument")
        self.assert_error(twice, "already instrumented")

        run(CLANG, "-O0", "-S", "-emit-llvm", EXITS, "-o", self.module)
        self.assert_error(self.annotate(self.counters), "has changed since it was instrumented")
        self.module.write_text("define void @other() {\n  ret void\n}\n")
        self.assertIn("1 of 1 functions have no counters", self.annotate(self.counters).stderr)

    def assert_error(self, result: subprocess.CompletedProcess[str], message: str) -> None:
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertIn(message, result.stderr)


if __name__ == "__main__":
    unittest.main()
