// The checksum program, which meson.build here compiles in the compiled mode.
#include "../portability/checksum.cpp"
