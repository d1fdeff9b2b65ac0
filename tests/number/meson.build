unit_test_sources += files(
  'reported_faults_test.cpp',
  'text_test.cpp',
  'types_test.cpp',
  'weights_test.cpp',
)
property_test_sources += files('exact_test.cpp', 'wide_test.cpp')

test(
  'portable wide arithmetic',
  executable(
    'portable_wide_test',
    'wide_test.cpp',
    cpp_args: '-DBLOCKFREQ_PORTABLE_ARITHMETIC',
    dependencies: [test_dep, boost_dep],
  ),
  suite: 'slow',
  timeout: 300,
)
