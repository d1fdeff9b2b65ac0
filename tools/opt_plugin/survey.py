"""Audits LLVM's loop and CFG passes, alone and in pipelines. Prints a Markdown table of the reports."""

import argparse
import pathlib
import re
import subprocess
import sys

# The pass with its parameters, then any options. In a whole pipeline, every pass is audited.
RUNS = [
    "loop-rotate",
    "simple-loop-unswitch",
    "simple-loop-unswitch<nontrivial;no-trivial>",
    "loop-unroll",
    "loop-unroll -unroll-runtime -unroll-count=4 -unroll-runtime-epilog=true",
    "loop-unroll -unroll-runtime -unroll-count=4 -unroll-runtime-epilog=false",
    "loop-unroll<no-runtime> -unroll-count=4",
    "loop-unroll -unroll-force-peel-count=2",
    "loop-unroll-full",
    "loop-unroll-and-jam -allow-unroll-and-jam",
    "loop-simplify",
    "loop-simplifycfg",
    "loop-deletion",
    "loop-idiom",
    "loop-flatten",
    "loop-interchange",
    "loop-versioning",
    "loop-distribute -enable-loop-distribute",
    "loop-vectorize",
    "indvars",
    "irce",
    "licm",
    "simplifycfg",
    "simplifycfg<switch-range-to-icmp;switch-to-lookup;hoist-common-insts;sink-common-insts>",
    "jump-threading",
    "dfa-jump-threading",
    "correlated-propagation",
    "sccp",
    "gvn",
    "instcombine<no-verify-fixpoint>",
    "adce",
    "chr",
    "break-crit-edges",
    "lower-switch",
    "tailcallelim",
    "callsite-splitting",
    "mergeicmps",
    "flatten-cfg",
    "default<O2>",
    "default<O3>",
]

REPORT = re.compile(r"^blockfreq-audit: \S+ changed .*? in (@.*) from \S+ to \S+ per entry", re.M)
CHANGED = re.compile(r"^blockfreq-audit summary: .* (\d+) graphs changed", re.M)


def audit(opt: str, plugin: pathlib.Path, run: str, module: pathlib.Path) -> str:
    """What the audit prints for one run on one module."""
    transform, *options = run.split()
    name = transform.partition("<")[0]
    if name == "default":
        name, pipeline = "all", transform
    else:
        inner = f"loop-mssa({transform})" if name == "licm" else transform
        # Several passes heed a profile only if its summary has been read.
        pipeline = f"require<profile-summary>,function({inner})"
    result = subprocess.run(
        [
            opt,
            f"-load-pass-plugin={plugin.resolve()}",
            f"-passes={pipeline}",
            f"-blockfreq-audit={name}",
            "-blockfreq-audit-summary",
            "-disable-output",
            *options,
            str(module),
        ],
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode != 0:
        sys.exit(f"{run} failed on {module}:\n{result.stderr}")
    return result.stderr


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plugin", type=pathlib.Path)
    parser.add_argument("modules", type=pathlib.Path, nargs="+", help=".ll or .bc files")
    parser.add_argument("--opt", default="opt-22")
    parser.add_argument("--log", type=argparse.FileType("w"), help="a file for the reports")
    arguments = parser.parse_args()

    print("| Run | Graphs changed | Reports | In functions |\n|---|--:|--:|--:|")
    for run in RUNS:
        changed = reports = functions = 0
        for module in arguments.modules:
            text = audit(arguments.opt, arguments.plugin, run, module)
            if arguments.log:
                arguments.log.write(f"# {module.name}: {run}\n{text}")
            changed += sum(map(int, CHANGED.findall(text)))
            reported = REPORT.findall(text)
            reports += len(reported)
            functions += len(set(reported))
        print(f"| `{run}` | {changed:,} | {reports:,} | {functions:,} |", flush=True)


if __name__ == "__main__":
    main()
