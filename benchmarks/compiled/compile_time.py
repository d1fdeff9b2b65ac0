#!/usr/bin/env python3
"""Prints the CPU time and the code size of compiling at -O2 with $CXX, in both modes."""

import argparse
import os
import resource
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMPILER = shlex.split(os.environ.get("CXX", "c++"))


def measure_compilation(source: Path, flags: list[str], directory: Path) -> tuple[float, int]:
    """The compiler's CPU seconds, and the bytes of code and constants in the object file."""
    output = directory / "output.o"
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*COMPILER, "-std=c++17", "-O2", *flags, "-c", source, "-o", output], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    sizes = subprocess.check_output(["size", output], text=True).splitlines()[1]
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds, int(sizes.split()[0])


def print_table(repetition_count: int, baseline: Path | None, directory: Path) -> None:
    header_only = [f"-I{ROOT / 'include'}"]
    overview = ROOT / "examples" / "overview.cpp"
    include_only = directory / "include_only.cpp"
    include_only.write_text("#include <blockfreq/blockfreq.hpp>\n")
    rows: dict[str, tuple[Path, list[str]]] = {}
    if baseline:
        rows["overview.cpp, baseline"] = overview, [f"-I{baseline}"]
    for name, source in {
        "overview.cpp": overview,
        "A host's own graph (`adapting.cpp`)": ROOT / "examples" / "adapting.cpp",
        "Only including `blockfreq.hpp`": include_only,
    }.items():
        rows[f"{name}, header-only"] = source, header_only
        rows[f"{name}, compiled"] = source, [*header_only, "-DBLOCKFREQ_COMPILED"]
    if llvm_config := shutil.which("llvm-config-22"):
        llvm_source = directory / "llvm.cpp"
        llvm_source.write_text("#include <llvm/Analysis/BlockFrequencyInfo.h>\n")
        llvm_flags = subprocess.check_output([llvm_config, "--cppflags"], text=True).split()
        rows["Only including LLVM's `BlockFrequencyInfo.h`"] = llvm_source, llvm_flags

    passes = [
        [measure_compilation(source, flags, directory) for source, flags in rows.values()]
        for _ in range(repetition_count)
    ]
    print("| Source file | CPU seconds | Code, KB |\n|---|--:|--:|")
    for name, results in zip(rows, zip(*passes)):
        seconds, byte_count = min(results)
        print(f"| {name} | {seconds:.2f} | {byte_count / 1000:.0f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repetitions", type=int, default=1, help="the fastest one counts")
    parser.add_argument("--baseline", type=Path, help="the include directory of another version")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        print_table(arguments.repetitions, arguments.baseline, Path(temporary))
