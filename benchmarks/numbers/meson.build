benchmark(
  'numbers',
  executable(
    'numbers_benchmark',
    'numbers_benchmark.cpp',
    cpp_args: benchmark_args,
    dependencies: [blockfreq_dep, benchmark_dep, llvm_dep],
  ),
  timeout: 300,
)
