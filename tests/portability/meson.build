unit_test_sources += files('newer_standards_test.cpp')

# .ci/stages/portability builds this in many more configurations, and compares their output.
checksum = executable(
  'checksum',
  'checksum.cpp',
  cpp_args: ['-pedantic-errors', '-fno-exceptions', '-fno-rtti'],
  dependencies: [checked_dep, cxx17_dep],
)
test(
  'C++17, and the same bits in constant evaluation',
  checksum,
  suite: ['slow', 'portability'],
  timeout: 120,
)
