benchmark(
  'updates',
  executable(
    'updates_benchmark',
    'updates_benchmark.cpp',
    dependencies: [blockfreq_dep, reference_dep, benchmark_dep],
  ),
  timeout: 300,
  verbose: true,
)
benchmark(
  'wide blocks',
  executable(
    'wide_blocks_benchmark',
    'wide_blocks_benchmark.cpp',
    dependencies: [blockfreq_dep, benchmark_dep],
  ),
  verbose: true,
)
executable(
  'local_solve_benchmark',
  'local_solve_benchmark.cpp',
  dependencies: [blockfreq_dep, reference_dep, benchmark_dep],
)
