"""One small project for each route in docs/installing.md."""

import json
import re
import shutil
from pathlib import Path

from sandbox import SOURCE_DIRECTORY, Sandbox, expect, write_file

# The loop is left with a chance of 4 in 40, and its exits share that 1:3.
FREQUENCIES = "1 10 0.25 0.75"
HOST_INCLUDE = re.compile(r'#include (<(?!blockfreq/)|".*\.h").*')


def check_program(sandbox: Sandbox, program: Path, suffix: str = "") -> None:
    expect(
        sandbox.run(str(program), sandbox.directory),
        f"{sandbox.version} {FREQUENCIES}{suffix}",
        "The output",
    )


def list_build_commands(sandbox: Sandbox, project: Path) -> list[str]:
    """Every word of every compile and link command."""
    commands = sandbox.run("ninja -C build -t commands all", project)
    return commands.replace(str(project), ".").split()


def check_build(sandbox: Sandbox, project: Path, control: list[str]) -> None:
    """The build is that of the same project without blockfreq, plus one include path."""
    include_path = r" -(?:I|isystem ?)\S*(?:blockfreq|prefix)\S*/include(?= )"
    commands, paths = re.subn(include_path, "", " ".join(list_build_commands(sandbox, project)))
    expect(paths, 1, "The number of include paths")
    expect(commands.split(), control, "The build's commands")
    sandbox.run('DESTDIR="$PWD/staged" ninja -C build all install', project)
    installed = [path for path in (project / "staged").rglob("*") if path.is_file()]
    expect(installed, [], "What the consumer installs")
    check_program(sandbox, project / "build" / "app")


def configure_meson_control(sandbox: Sandbox) -> list[str]:
    project = sandbox.make_project("meson-control")
    script = re.sub(r", dependencies: .*", ")", sandbox.get_snippet("Meson", "meson"))
    write_file(project / "meson.build", script)
    sandbox.run("meson setup build", project)
    return list_build_commands(sandbox, project)


def check_meson_consumer(
    sandbox: Sandbox, project: Path, control: list[str], **variables: str
) -> None:
    report = "message('Version', dependency('blockfreq').version())\n"
    write_file(project / "meson.build", sandbox.get_snippet("Meson", "meson") + report)
    log = sandbox.run("meson setup build", project, fails=False, **variables)
    expect(re.findall("Message: Version (.*)", log), [sandbox.version], "Meson's version")
    found = json.loads((project / "build/meson-info/intro-dependencies.json").read_text())
    expect({dependency["name"] for dependency in found} - {"blockfreq"}, set(), "What else it uses")
    check_build(sandbox, project, control)


def check_wrap_git(sandbox: Sandbox, control: list[str]) -> None:
    project = sandbox.make_project("wrap-git")
    wrap = sandbox.get_snippet("From git", "ini").replace("url = ", "url = file://")
    write_file(project / "subprojects/blockfreq.wrap", wrap)
    check_meson_consumer(sandbox, project, control)


def check_wrap_file(sandbox: Sandbox, control: list[str], archive: Path) -> None:
    project = sandbox.make_project("wrap-file")
    checksum = Path(f"{archive}.sha256sum").read_text().split()[0]
    wrap = sandbox.get_snippet("From an archive", "ini").replace("VERSION", sandbox.version)
    write_file(project / "subprojects/blockfreq.wrap", wrap.replace("SHA256", checksum))
    (project / "subprojects/packagefiles").mkdir()
    shutil.copy(archive, project / "subprojects/packagefiles")
    check_meson_consumer(sandbox, project, control)


def check_meson_installed(sandbox: Sandbox, control: list[str], prefix: Path) -> None:
    project = sandbox.make_project("meson-installed")
    check_meson_consumer(sandbox, project, control, PKG_CONFIG_PATH=str(prefix / "share/pkgconfig"))


def configure_cmake(sandbox: Sandbox, project: Path, script: str, options: str = "") -> str:
    # An old standard, which blockfreq must raise, and an install target with nothing in it.
    start = """cmake_minimum_required(VERSION 4.4)
        project(app CXX)
        set(CMAKE_CXX_STANDARD 11)
        install(CODE "")\n"""
    write_file(project / "CMakeLists.txt", start + script)
    return sandbox.run(f"cmake -B build {options}", project)


def configure_cmake_control(sandbox: Sandbox) -> list[str]:
    project = sandbox.make_project("cmake-control")
    script = "add_executable(app main.cpp)\ntarget_compile_features(app PRIVATE cxx_std_17)\n"
    configure_cmake(sandbox, project, script)
    return list_build_commands(sandbox, project)


def check_cmake_consumer(
    sandbox: Sandbox, route: str, control: list[str], prefix: Path | None = None
) -> None:
    project = sandbox.make_project(route)
    if route == "add_subdirectory":
        sandbox.clone(f"{route}/third_party/blockfreq")
    script = sandbox.get_snippet(route, "cmake") + sandbox.get_snippet("CMake", "cmake")
    script += """message("Versions [${blockfreq_VERSION}] [${CMAKE_PROJECT_VERSION}]")
        add_library(exported INTERFACE)
        target_link_libraries(exported INTERFACE blockfreq::blockfreq)
        export(TARGETS exported FILE exported.cmake)\n"""
    log = configure_cmake(sandbox, project, script, f"-DCMAKE_PREFIX_PATH={prefix or ''}")
    expect(
        re.findall("Versions (.*)", log), [f"[{sandbox.version}] []"], "Its version, and the app's"
    )
    check_build(sandbox, project, control)


def check_module(sandbox: Sandbox, prefix: Path) -> None:
    """Builds the module from an installed package, with another standard than its default."""
    project = sandbox.make_project("module")
    shutil.copy(SOURCE_DIRECTORY / "module.cpp", project / "main.cpp")
    script = sandbox.get_snippet("The module", "cmake")
    script += "target_compile_options(app PRIVATE -Wall -Wextra -Wpedantic -Werror)\n"
    configure_cmake(sandbox, project, script, f"-DCMAKE_PREFIX_PATH={prefix}")
    sandbox.run("ninja -C build -j1", project)
    expect(sandbox.run("build/app", project), f"{FREQUENCIES} 6.3% 4", "The output")


def check_module_option(sandbox: Sandbox) -> None:
    project = sandbox.make_project("module-option")
    script = f"""add_subdirectory("{sandbox.repository}" blockfreq)
        if(TARGET blockfreq::module)
          message("The target exists")
        endif()\n"""
    for options, is_defined in {"": False, "-DBLOCKFREQ_MODULE=ON": True}.items():
        log = configure_cmake(sandbox, project, script, options)
        expect("The target exists" in log, is_defined, f"blockfreq::module with '{options}'")


def check_pkg_config(sandbox: Sandbox, prefix: Path) -> None:
    project = sandbox.make_project("pkg-config")
    sandbox.run(sandbox.get_snippet("pkg-config", "sh", prefix), project)
    check_program(sandbox, project / "app")

    def query(arguments: str) -> str:
        return sandbox.run(
            f"PKG_CONFIG_PATH={prefix}/share/pkgconfig pkg-config {arguments}", project
        )

    expect(query("--modversion blockfreq"), sandbox.version, "pkg-config's version")
    flags = query("--cflags --libs --static blockfreq")
    expect(Path(flags.removeprefix("-I")).resolve(), prefix / "include", "The only flag")
    expect(
        Path(query("--variable=gdb_printers blockfreq")).is_file(), True, "That load.py is there"
    )


def check_copied_headers(sandbox: Sandbox) -> None:
    project = sandbox.make_project("copied")
    sandbox.run(sandbox.get_snippet("Copying the headers", "sh"), project)
    check_program(sandbox, project / "app")


def check_single_header(sandbox: Sandbox) -> None:
    project = sandbox.make_project("single")
    shutil.copy(SOURCE_DIRECTORY / "report.cpp", project)
    # Both units get all that needs no host, so any definition that is not inline clashes.
    library = sandbox.repository / "include" / "blockfreq"
    names = [str(path.relative_to(library).with_suffix("")) for path in library.rglob("*.hpp")]
    macros = {name: "BLOCKFREQ_INCLUDE_" + name.upper().replace("/", "_") for name in names}
    flags = [f"-D{macros[name]}=" for name in names if not re.search("adapters/|io/ostream", name)]
    flags.remove("-DBLOCKFREQ_INCLUDE_IO_HASH=")  # report.cpp asks for it late.
    strict = f'c++() {{ command c++ -Wall -Wextra -Wpedantic -Werror {" ".join(flags)} "$@"; }}\n'
    sandbox.run(strict + sandbox.get_snippet("One header", "sh"), project)
    check_program(sandbox, project / "app", "\n4")

    text = (project / "vendor/blockfreq/blockfreq.hpp").read_text()
    licence = (sandbox.repository / "LICENSE").read_text().splitlines()
    expect([line for line in licence if line not in text], [], "What it lacks of the licence")
    contained = re.findall(r"^// ---- blockfreq/(.*)\.hpp$", text, re.MULTILINE)
    expect(sorted(contained), sorted(names), "The headers that it holds")

    # A macro brings in exactly what including its header would. The hosts' headers are left out,
    # so this holds every adapter to it, whichever hosts are installed.
    write_file(project / "bare.hpp", HOST_INCLUDE.sub("", text))
    for name in names:
        header = (library / f"{name}.hpp").read_text()
        write_file(project / f"bare/blockfreq/{name}.hpp", HOST_INCLUDE.sub("", header))

    def preprocess(arguments: str) -> list[str]:
        lines = sandbox.run(f"c++ -std=c++17 -E -P -w -x c++ {arguments}", project).splitlines()
        return sorted(filter(None, map(str.strip, lines)))

    for name in names:
        if re.fullmatch(r"blockfreq|(io|adapters)/\w+", name):
            separate = f"-Ibare -include blockfreq/blockfreq.hpp -include blockfreq/{name}.hpp"
            same = preprocess(f"-D{macros[name]} bare.hpp") == preprocess(f"{separate} /dev/null")
            expect(same, True, f"That {macros[name]} gives {name}.hpp")
