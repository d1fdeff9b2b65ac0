benchmark(
  'programs',
  executable(
    'program_benchmark',
    'program_benchmark.cpp',
    cpp_args: benchmark_args,
    dependencies: [blockfreq_dep, reference_dep, benchmark_dep, llvm_dep],
  ),
  args: '--benchmark_min_time=0.05',
  timeout: 300,
  verbose: true,
)
