if llvm_dep.found()
  executable(
    'counts_benchmark',
    'main.cpp',
    dependencies: [blockfreq_dep, reference_dep, benchmark_dep, llvm_dep],
  )
endif
