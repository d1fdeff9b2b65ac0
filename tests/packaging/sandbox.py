"""A temporary directory with blockfreq's repository, where its test dependencies are hidden."""

import os
import re
import shutil
import subprocess
from pathlib import Path

SOURCE_DIRECTORY = Path(__file__).resolve().parent
ROOT = SOURCE_DIRECTORY.parent.parent
# Written into version.hpp alone, so whatever reports it has read it there.
PATCH = 77
HIDDEN_PACKAGES = ["doctest", "Boost", "benchmark", "LLVM"]
HIDDEN_HEADERS = re.compile(r'#include [<"]((?:doctest|boost|benchmark|llvm|gcc-)[^>"]*)')


class Failure(Exception):
    pass


def expect(actual: object, expected: object, description: str) -> None:
    if actual != expected:
        raise Failure(f"{description}:\n  actual    {actual!r}\n  expected  {expected!r}")


def write_file(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def read_files(directory: Path) -> dict[str, bytes]:
    files = (path for path in directory.rglob("*") if path.is_file())
    return {str(path.relative_to(directory)): path.read_bytes() for path in files}


def expect_same_files(
    actual: dict[str, bytes], expected: dict[str, bytes], description: str
) -> None:
    names = actual.keys() | expected.keys()
    different = sorted(name for name in names if actual.get(name) != expected.get(name))
    expect(different, [], f"What differs in {description}")


class Sandbox:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.repository = directory / "repository"
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(directory),
            "CMAKE_GENERATOR": "Ninja",
        }
        self._commit_working_tree()
        self._hide_packages()

    def run(self, script: str, cwd: Path, fails: bool = False, **variables: str) -> str:
        result = subprocess.run(
            ["bash", "-euc", script],
            cwd=cwd,
            env=self.environment | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        if (result.returncode != 0) != fails:
            raise Failure(
                f"The script exited with status {result.returncode}:\n{script}\n{result.stdout}"
            )
        return result.stdout.strip()

    def get_snippet(
        self, heading: str, language: str, prefix: Path | None = None, name: str = "installing.md"
    ) -> str:
        """The code under a heading of the page `name`, with this sandbox's paths."""
        page = (ROOT / "docs" / name).read_text()
        section = re.split(r"\n#+ ", page.split(f"# {heading}\n")[1])[0]
        (code,) = re.findall(f"```{language}\n(.*?)```", section, re.DOTALL)
        code = code.replace("/path/to/blockfreq", str(self.repository))
        return str(code.replace("/opt/blockfreq", str(prefix)))

    def clone(self, name: str) -> Path:
        self.run(f"git clone -q repository {name}", self.directory)
        return self.directory / name

    def make_project(self, name: str) -> Path:
        project = self.directory / name
        project.mkdir()
        shutil.copy(SOURCE_DIRECTORY / "main.cpp", project)
        return project

    def _commit_working_tree(self) -> None:
        """Takes the files as they are, committed or not, and leaves the real repository alone."""
        self.repository.mkdir()
        self.run(
            'git init -q -b main; git --work-tree="$tree" add -A; git checkout-index -a',
            self.repository,
            tree=str(ROOT),
        )
        header = self.repository / "include" / "blockfreq" / "version.hpp"
        header.write_text(re.sub(r"_PATCH \d+", f"_PATCH {PATCH}", header.read_text()))
        self.version = ".".join(re.findall(r"#define \w+ (\d+)\n", header.read_text()))
        self.run("git -c user.name=test -c user.email= commit -qam Snapshot", self.repository)

    def _hide_packages(self) -> None:
        """Puts an error in front of each package, wherever a compiler or build system looks."""
        stubs = self.directory / "stubs"
        for source in self.repository.rglob("*.[ch]pp"):
            for header in HIDDEN_HEADERS.findall(source.read_text()):
                write_file(stubs / "include" / header, "#error a hidden package\n")
        for package in HIDDEN_PACKAGES:
            config = stubs / "share" / package / f"{package}Config.cmake"
            write_file(config, 'message(FATAL_ERROR "a hidden package")\n')
        for tool in ["llvm-config", "llvm-config-22"]:
            write_file(stubs / "bin" / tool, "#!/bin/sh\nexit 1\n")
            (stubs / "bin" / tool).chmod(0o755)
        (stubs / "lib").mkdir()
        self.environment |= {
            "PATH": f"{stubs / 'bin'}:{os.environ['PATH']}",
            "BOOST_ROOT": str(stubs),
            "CMAKE_PREFIX_PATH": str(stubs),
            "CPLUS_INCLUDE_PATH": str(stubs / "include"),
            "PKG_CONFIG_LIBDIR": str(stubs / "lib"),
        }
