"""Makes the installed package and the archive, and checks what they hold."""

import tarfile
from pathlib import Path

from sandbox import Sandbox, expect, expect_same_files, read_files, write_file


def install(sandbox: Sandbox, tool: str) -> Path:
    """Installs, then moves the prefix and removes the checkout, so that no stored path works."""
    checkout, prefix = (
        sandbox.clone(f"installing-{tool}"),
        sandbox.directory / f"first-{tool}-prefix",
    )
    log = sandbox.run(sandbox.get_snippet(f"Installing with {tool}", "sh", prefix), checkout)
    if tool == "Meson":
        advice = "The tests need doctest and Boost"
        expect(f"Skipping the tests. {advice}" in log, True, "That Meson says what it skips")
        log = sandbox.run("meson setup --reconfigure -Dtests=true build", checkout, fails=True)
        expect(advice in log, True, "That -Dtests=true names what is missing")
    sandbox.run(f"rm -rf {checkout.name}", sandbox.directory)
    return prefix.rename(sandbox.directory / f"{tool}-prefix")


def check_installed_files(sandbox: Sandbox, prefix: Path) -> None:
    for copy, source in {"include": "include", "share/blockfreq/gdb": "packaging/gdb"}.items():
        expect_same_files(read_files(prefix / copy), read_files(sandbox.repository / source), copy)
    licence = {"LICENSE": (sandbox.repository / "LICENSE").read_bytes()}
    expect_same_files(read_files(prefix / "share/licenses/blockfreq"), licence, "the licence")
    expect_same_files(read_files(install(sandbox, "CMake")), read_files(prefix), "CMake's package")


def make_archive(sandbox: Sandbox) -> Path:
    checkout = sandbox.clone("packing")
    sandbox.run(sandbox.get_snippet("From an archive", "sh"), checkout)
    archive = checkout / "build" / "meson-dist" / f"blockfreq-{sandbox.version}.tar.xz"
    with tarfile.open(archive) as tar:
        files = {member.name: tar.extractfile(member) for member in tar}
        packed = {name.partition("/")[2]: file.read() for name, file in files.items() if file}
    tree = {
        name: data for name, data in read_files(sandbox.repository).items() if name[:5] != ".git/"
    }
    expect_same_files(packed, tree, "the archive")
    return archive


# For an installed version: the requests that find it, and those that must not.
REQUESTS = {
    "0.3.2": (
        ["", "0", "0.3", "0.3.2", "0.3.2 EXACT", "0.1...<2", "0.1...0.3.2"],
        ["0.2", "0.3.3", "0.4", "1", "0.3 EXACT", "0.1...<0.3.2", "0.4...2"],
    ),
    "2.3.0": (["2", "2.1", "2.3 EXACT", "1...3"], ["0", "0.3", "1.9", "2.4", "3", "1...2"]),
}


def check_version_requests(sandbox: Sandbox, prefix: Path) -> None:
    project = sandbox.make_project("version-requests")
    # No machine has this pointer size, so a package that cares about it is not found.
    script = "cmake_minimum_required(VERSION 4.4)\nproject(app NONE)\nset(CMAKE_SIZEOF_VOID_P 3)\n"
    expected = []
    for version, (accepted, refused) in REQUESTS.items():
        for name, data in read_files(prefix / "share" / "cmake").items():
            write_file(project / version / name, data.decode().replace(sandbox.version, version))
        for request in accepted + refused:
            script += f"""unset(blockfreq_DIR CACHE)
                find_package(blockfreq {request} QUIET NO_DEFAULT_PATH PATHS "{project / version}")
                message("? {request} finds {version}: ${{blockfreq_FOUND}}")\n"""
            expected.append(f"? {request} finds {version}: {int(request in accepted)}")
    write_file(project / "CMakeLists.txt", script)
    answers = [
        line for line in sandbox.run("cmake -B build", project).splitlines() if line[:1] == "?"
    ]
    expect(answers, expected, "What find_package answers")
