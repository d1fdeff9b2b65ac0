"""Prints the instructions that counters add to programs, beside Clang's `-fprofile-generate`."""

import argparse
import os
import pathlib
import re
import shlex
import subprocess
import tempfile


def run(*command: object, directory: pathlib.Path | None = None) -> str:
    """Returns the standard error of `command`, whose profile files go to `directory`."""
    environment = dict(os.environ)
    if directory:
        environment["BLOCKFREQ_COUNTERS"] = str(directory / "run.counters")
        environment["LLVM_PROFILE_FILE"] = str(directory / "run.profraw")
    arguments = [str(argument) for argument in command]
    result = subprocess.run(arguments, env=environment, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise SystemExit(f"{shlex.join(arguments)} failed:\n{result.stderr}")
    return result.stderr


def count_instructions(program: pathlib.Path, arguments: list[str]) -> int:
    output = f"--cachegrind-out-file={program}.out"
    valgrind = ["valgrind", "--tool=cachegrind", "--cache-sim=no", output]
    log = run(*valgrind, program, *arguments, directory=program.parent)
    return int(re.findall(r"I +refs: +([\d,]+)", log)[-1].replace(",", ""))


def measure_program(options: argparse.Namespace, command: str, directory: pathlib.Path) -> str:
    """Returns a row of the table. All three builds start from the same optimised module."""
    source, *arguments = shlex.split(command)
    module, instrumented = directory / "module.bc", directory / "instrumented.bc"
    run(options.clang, "-O2", "-emit-llvm", "-c", source, "-o", module)
    plugin = f"-load-pass-plugin={options.plugin.resolve()}"
    run(options.opt, plugin, "-passes=blockfreq-instrument", module, "-o", instrumented)
    builds: list[list[object]] = [
        [module],
        [instrumented, options.runtime],
        # Value profiling is off, since blockfreq only counts edges.
        [module, "-fprofile-generate", "-mllvm", "-disable-vp"],
    ]
    counts = []
    for inputs in builds:
        run(options.clang, "-O2", *inputs, "-lstdc++", "-lm", "-o", directory / "program")
        counts.append(count_instructions(directory / "program", arguments))
    plain, added, peer_added = counts[0], counts[1] - counts[0], counts[2] - counts[0]
    return (
        f"| {pathlib.Path(source).name} | {plain:,} | {added / plain:.1%} "
        f"| {peer_added / plain:.1%} | {added / peer_added:.2f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plugin", type=pathlib.Path)
    parser.add_argument("runtime", type=pathlib.Path)
    parser.add_argument("commands", nargs="+", help="a source or IR file, then its arguments")
    parser.add_argument("--clang", default="clang-22")
    parser.add_argument("--opt", default="opt-22")
    options = parser.parse_args()
    print("| Program | Instructions | Added by blockfreq | By `-fprofile-generate` | Ratio |")
    print("|---|--:|--:|--:|--:|")
    for command in options.commands:
        with tempfile.TemporaryDirectory() as directory:
            print(measure_program(options, command, pathlib.Path(directory)), flush=True)


if __name__ == "__main__":
    main()
