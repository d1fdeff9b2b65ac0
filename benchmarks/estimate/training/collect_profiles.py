#!/usr/bin/env python3
"""Builds and runs the programs of programs.toml, and writes their IR with measured profiles.

Each source file is compiled once, with `clang-22 -O2`. The linked bitcode is instrumented, run, and
then annotated, so the profile cannot influence any optimisation. The results are
DATA_DIRECTORY/{training,held_out}/NAME.bc. A step whose output exists is skipped.
"""

import argparse
import json
import math
import os
import random
import re
import shlex
import shutil
import struct
import subprocess
import sys
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

SCRIPT_DIRECTORY = Path(__file__).resolve().parent
SOURCE_LIST = (
    "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] "
    "http://deb.debian.org/debian bookworm main\n"
)
PROFILE_OPTIONS = "-pgo-instrument-entry -pgo-fix-entry-count=false -disable-vp"
WORKLOAD_TIMEOUT_SECONDS = 900


@dataclass
class Program:
    """One table of programs.toml."""

    name: str
    sources: str
    workload: str
    package: str = ""
    dependencies: list[str] = field(default_factory=list)
    setup: str = ""
    configure: str = ""
    make_directories: list[str] = field(default_factory=list)
    flags: str = ""
    libraries: str = ""
    held_out: bool = False


def run_shell(command: str, directory: Path) -> str:
    """Returns the standard output of `command`. Raises CalledProcessError if it fails."""
    return subprocess.run(
        ["bash", "-ec", command], cwd=directory, check=True, capture_output=True, text=True
    ).stdout


def fetch_package(package: str, data_directory: Path) -> Path:
    """Returns the directory of the unpacked source package. The system's APT state is unchanged."""
    apt_directory = data_directory / "apt"
    apt_get = (
        f"apt-get -qq -o Dir::Etc::sourcelist={apt_directory}/sources.list "
        f"-o Dir::Etc::sourceparts=- -o Dir::State::lists={apt_directory}/lists "
        f"-o Dir::Cache={apt_directory}"
    )
    if not any(apt_directory.glob("lists/*Sources*")):
        (apt_directory / "lists/partial").mkdir(parents=True, exist_ok=True)
        (apt_directory / "sources.list").write_text(SOURCE_LIST)
        run_shell(f"{apt_get} update", apt_directory)
    parent = data_directory / "source" / package
    if not any(parent.glob("*/debian")):
        parent.mkdir(parents=True, exist_ok=True)
        run_shell(f"{apt_get} source {package}", parent)
    return next(parent.glob("*/debian")).parent


def create_inputs(data_directory: Path) -> None:
    """Writes the input files that the workloads share: real files, and seeded synthetic ones."""
    inputs = data_directory / "inputs"
    if inputs.exists():
        return
    partial = data_directory / "inputs.partial"
    partial.mkdir(parents=True, exist_ok=True)
    for name, package, path in [
        ("prose.txt", "md4c", "test/spec.txt"),
        ("code.c", "duktape", "src/duktape.c"),
        ("objects.yaml", "duktape", "src-input/builtins.yaml"),
        ("binary", "snappy", "testdata/kppkn.gtb"),
        ("photo.jpg", "snappy", "testdata/fireworks.jpeg"),
        ("play.xml", "tinyxml2", "resources/dream.xml"),
        ("logo.png", "tinyxml2", "TinyXML2_small.png"),
        ("text.png", "libpng1.6", "pngtest.png"),
        ("font.ttf", "box2d", "testbed/data/droid_sans.ttf"),
        ("awk.y", "mawk", "parse.y"),
        ("adder.cnf", "cadical", "test/cnf/add128.cnf"),
        ("prime.cnf", "cadical", "test/cnf/prime65537.cnf"),
    ]:
        content = (fetch_package(package, data_directory) / path).read_bytes()
        (partial / name).write_bytes(content[:1_000_000])

    rng = random.Random(1)
    words = re.findall(r"\w+", (partial / "prose.txt").read_text())
    records = [
        {
            "id": index,
            "title": " ".join(rng.choices(words, k=rng.randint(1, 9))),
            "score": round(rng.gauss(0, 100), 3),
            "tags": rng.choices(words, k=rng.randint(0, 5)),
            "owner": {"name": rng.choice(words), "active": rng.random() < 0.7, "note": None},
        }
        for index in range(800)
    ]
    (partial / "records.json").write_text(json.dumps(records, indent=1))
    points = [" ".join(f"{rng.gauss(0, 1):.12g}" for _ in range(3)) for _ in range(3000)]
    (partial / "points.txt").write_text("\n".join(["3", str(len(points)), *points, ""]))
    faces = [f"f {i} {i + 1} {i + 51} {i + 50}" for i in range(1, len(points) - 51)]
    (partial / "mesh.obj").write_text("\n".join([*(f"v {point}" for point in points), *faces, ""]))
    clauses = [
        " ".join(str(rng.choice([-1, 1]) * variable) for variable in rng.sample(range(1, 201), 3))
        for _ in range(860)
    ]
    (partial / "random.cnf").write_text("p cnf 200 860\n" + " 0\n".join([*clauses, ""]))
    samples = [
        int(9000 * math.sin(i * 0.01 * (2 + i // 9000 % 7)) * math.exp(-(i % 9000) / 4000))
        + int(rng.gauss(0, 200))
        for i in range(300_000)
    ]
    (partial / "audio.raw").write_bytes(struct.pack(f"<{len(samples)}h", *samples))
    partial.rename(inputs)


def run_makefiles(program: Program, source_directory: Path) -> None:
    """Builds object files and archives of bitcode. The link steps are expected to fail."""
    if not (source_directory / "config.status").exists():
        run_shell(
            "./configure -q --disable-nls --disable-dependency-tracking CC=clang-22 CFLAGS=-O0 "
            f"AR=llvm-ar-22 RANLIB=true {program.configure}",
            source_directory,
        )
    for directory in program.make_directories:
        run_shell(
            f"make -k -C {directory} CFLAGS='-O2 -w -fPIE -emit-llvm' "
            "ACLOCAL=true AUTOCONF=true AUTOMAKE=true AUTOHEADER=true > make.log 2>&1 || true",
            source_directory,
        )


def compile_program(program: Program, source_directory: Path, build_directory: Path) -> None:
    """Writes program.bc: optimised IR without the weights that `__builtin_expect` leaves."""
    run_shell(program.setup, source_directory)
    if program.make_directories:
        run_makefiles(program, source_directory)
    objects: list[str] = []
    archives: list[str] = []
    for source in run_shell(f"echo {program.sources}", source_directory).split():
        if source.endswith((".o", ".a")):
            (objects if source.endswith(".o") else archives).append(str(source_directory / source))
            continue
        output = build_directory / (re.sub(r"\W", "_", source) + ".bc")
        objects.append(str(output))
        if not output.exists():
            standard = "" if source.endswith(".c") else "-std=gnu++17"
            run_shell(
                f"clang-22 -O2 -w -fPIE -I. {standard} {program.flags} "
                f"-c -emit-llvm {source} -o {output}",
                source_directory,
            )
    run_shell(
        f"set -o pipefail; llvm-link-22 {shlex.join(objects)} "
        f"| llvm-link-22 -S --only-needed - {shlex.join(archives)} "
        "| sed -E 's/,? !prof ![0-9]+//' | llvm-as-22 -o linked.bc\n"
        "mv linked.bc program.bc",
        build_directory,
    )


def measure_program(program: Program, data_directory: Path) -> None:
    """Writes the program's IR with the edge counts of its workload."""
    output = data_directory / ("held_out" if program.held_out else "training")
    output /= f"{program.name}.bc"
    if output.exists():
        return
    for package in program.dependencies:
        fetch_package(package, data_directory)
    source_directory = fetch_package(program.package or program.name, data_directory)
    build_directory = data_directory / "build" / program.name
    build_directory.mkdir(parents=True, exist_ok=True)
    if not (build_directory / "program.bc").exists():
        compile_program(program, source_directory, build_directory)
    if not (build_directory / "program").exists():
        run_shell(
            f"opt-22 -passes=pgo-instr-gen,instrprof {PROFILE_OPTIONS} program.bc -o counted.bc\n"
            "llc-22 -O0 -relocation-model=pic -filetype=obj counted.bc\n"
            f"clang++-22 -fprofile-generate counted.o {program.libraries} -o program",
            build_directory,
        )
    run_directory = build_directory / "run"
    shutil.rmtree(run_directory, ignore_errors=True)
    run_directory.mkdir()
    variables = {
        "PROGRAM": build_directory / "program",
        "SOURCE": source_directory,
        "INPUTS": data_directory / "inputs",
        "LLVM_PROFILE_FILE": run_directory / "%m.profraw",
    }
    # The exit status is not checked: SAT solvers and grep report their result in it.
    with (build_directory / "workload.log").open("w") as log:
        subprocess.run(
            ["bash", "-c", program.workload],
            cwd=run_directory,
            env=os.environ | {name: str(value) for name, value in variables.items()},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            timeout=WORKLOAD_TIMEOUT_SECONDS,
            check=False,
        )
    output.parent.mkdir(exist_ok=True)
    run_shell(
        "llvm-profdata-22 merge run/*.profraw -o program.profdata\n"
        f"opt-22 -passes=pgo-instr-use {PROFILE_OPTIONS} "
        f"-pgo-test-profile-file=program.profdata program.bc -o {output}",
        build_directory,
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("names", nargs="*", help="the programs to measure (default: all)")
    arguments = parser.parse_args()
    data_directory = arguments.data_directory.resolve()
    tables = tomllib.loads((SCRIPT_DIRECTORY / "programs.toml").read_text())
    if unknown_names := set(arguments.names) - set(tables):
        parser.error(f"programs.toml has no program named {', '.join(sorted(unknown_names))}")
    os.environ["DRIVERS"] = str(SCRIPT_DIRECTORY / "drivers")
    create_inputs(data_directory)
    failure_count = 0
    for name in arguments.names or tables:
        try:
            measure_program(Program(name, **tables[name]), data_directory)
            print(f"{name}: measured", flush=True)
        except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
            failure_count += 1
            print(f"{name}: {error}", error.stderr or "", sep="\n", file=sys.stderr, flush=True)
    return 1 if failure_count else 0


if __name__ == "__main__":
    sys.exit(main())
