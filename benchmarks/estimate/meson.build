if llvm_dep.found()
  executable(
    'estimate_benchmark',
    'main.cpp',
    link_with: llvm_input,
    dependencies: [blockfreq_dep, reference_dep, benchmark_dep, llvm_dep],
  )
endif

# For training/train.py.
shared_module(
  'differentiable_estimator',
  'training/differentiable_estimator.cpp',
  name_prefix: '',
  dependencies: [blockfreq_dep, benchmark_dep.partial_dependency(compile_args: true)],
)
