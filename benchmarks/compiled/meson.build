executable(
  'c_interface_benchmark',
  'c_interface_benchmark.cpp',
  dependencies: [blockfreq_compiled_dep, reference_dep, benchmark_dep],
)
