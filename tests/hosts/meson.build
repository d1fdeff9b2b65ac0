# The real compilers that the adapters are tested and timed against.
subdir('gcc')
subdir('llvm')
