"""Installs the compiled library, and uses it from C and C++ through each build system."""

import shutil

from consumers import check_program, configure_cmake
from sandbox import ROOT, Sandbox, expect, write_file

# The entry has 10 samples, the loop 100 and its rare path 2.
C_OUTPUT = "block 0: 1\nblock 1: 10\nblock 3: 10\nblock 4: 1\nblock 2: 0.2"
C_EXAMPLE = ROOT / "examples" / "c" / "loop.c"


def check_installed_library(sandbox: Sandbox) -> None:
    checkout, first_prefix = sandbox.clone("installing-compiled"), sandbox.directory / "unmoved"
    # Optimising the library would triple the time of this check.
    unoptimized = 'meson() { command meson "$@" $([[ $1 != setup ]] || echo --optimization=0); }\n'
    snippet = sandbox.get_snippet("The compiled mode", "sh", first_prefix)
    sandbox.run(unoptimized + snippet, checkout)
    shutil.rmtree(checkout)
    prefix = first_prefix.rename(sandbox.directory / "compiled-prefix")

    project = sandbox.make_project("compiled")
    shutil.copy(C_EXAMPLE, project)
    strict = 'gcc() { command gcc -Wall -Wextra -Wpedantic -Wconversion -Werror "$@"; }\n'
    sandbox.run(strict + sandbox.get_snippet("Building", "sh", prefix, "c.md"), project)
    expect(sandbox.run("./loop", project), C_OUTPUT, "The C example's output")

    write_file(
        project / "meson.build",
        """project('app', 'cpp', default_options: ['cpp_std=c++20', 'cpp_eh=none'])
        executable('app', 'main.cpp', dependencies: dependency('blockfreq-compiled'))\n""",
    )
    search_path = f"PKG_CONFIG_PATH={prefix}/share/pkgconfig"
    sandbox.run(f"{search_path} meson setup by-meson; ninja -C by-meson", project)
    check_program(sandbox, project / "by-meson" / "app")

    write_file(
        project / "CMakeLists.txt",
        """cmake_minimum_required(VERSION 4.4)
        project(loop C)
        find_package(blockfreq REQUIRED COMPONENTS compiled)
        add_executable(loop loop.c)
        target_link_libraries(loop PRIVATE blockfreq::compiled)\n""",
    )
    sandbox.run(f"cmake -B build -DCMAKE_PREFIX_PATH={prefix}; ninja -C build", project)
    expect(sandbox.run("build/loop", project), C_OUTPUT, "The C example's output")


def check_cmake_library(sandbox: Sandbox) -> None:
    """Builds the library within a parent project, and then uses what that installs."""
    project = sandbox.make_project("compiled-cmake")
    script = f"""add_subdirectory("{sandbox.repository}" blockfreq)
        add_executable(app main.cpp)
        target_link_libraries(app PRIVATE blockfreq::compiled)\n"""
    prefix = project / "prefix"
    options = "-DBLOCKFREQ_COMPILED=ON -DBLOCKFREQ_INSTALL=ON -DCMAKE_BUILD_TYPE=None"
    options += f" -DCMAKE_CXX_FLAGS=-fno-exceptions -DCMAKE_INSTALL_PREFIX={prefix}"
    configure_cmake(sandbox, project, script, options)
    sandbox.run("ninja -C build -j1 install", project)
    check_program(sandbox, project / "build" / "app")
    shutil.copy(C_EXAMPLE, project)
    sandbox.run(sandbox.get_snippet("Building", "sh", prefix, "c.md"), project)
    expect(sandbox.run("./loop", project), C_OUTPUT, "The C example's output")
