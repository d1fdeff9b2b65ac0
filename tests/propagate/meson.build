property_test_sources += files(
  'agreement_test.cpp',
  'budget_test.cpp',
  'endless_test.cpp',
  'large_test.cpp',
  'local_solver_test.cpp',
  'threads_test.cpp',
)

# A program of its own, because it replaces the global operator new.
test(
  'memory',
  executable('memory_test', 'memory_test.cpp', dependencies: [test_dep, reference_dep]),
  suite: 'slow',
)

# A program of its own, because in Clang an earlier run-time use of a template defers its
# instantiation past the constant expressions.
test(
  'constant evaluation',
  executable('constexpr_test', 'constexpr_test.cpp', dependencies: test_dep),
  suite: 'slow',
)
