llvm_input = []
if llvm_dep.found()
  llvm_input = static_library(
    'llvm_input',
    'llvm_input.cpp',
    dependencies: [reference_dep, benchmark_dep, llvm_dep],
  )
endif
executable(
  'propagate_benchmark',
  'main.cpp',
  cpp_args: benchmark_args,
  link_with: llvm_input,
  dependencies: [blockfreq_dep, reference_dep, benchmark_dep, llvm_dep],
)

benchmark(
  'limits',
  executable(
    'limits_benchmark',
    'limits_benchmark.cpp',
    dependencies: [blockfreq_dep, reference_dep, benchmark_dep],
  ),
  verbose: true,
)
