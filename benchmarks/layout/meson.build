if llvm_dep.found()
  executable(
    'layout_benchmark',
    'main.cpp',
    dependencies: [blockfreq_dep, reference_dep, benchmark_dep, llvm_dep],
  )
endif
