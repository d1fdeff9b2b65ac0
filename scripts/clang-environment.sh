# Sets `clang` to a command that runs Clang 22 with the libstdc++ of the `g++` on PATH. By itself
# Clang finds only a GCC that is installed under /usr.
clang=(clang++-22 "--gcc-install-dir=$(dirname "$(realpath "$(g++ -print-libgcc-file-name)")")")
# The same holds for the dynamic loader.
clang_link_flags=("-Wl,-rpath,$(dirname "$(realpath "$(g++ -print-file-name=libstdc++.so)")")")
