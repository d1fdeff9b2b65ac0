# Finds what every test needs, and sets `build_tests`. Installing must not need any of it.
cpp = meson.get_compiler('cpp')
minimum_version = {'gcc': '16', 'clang': '22'}.get(cpp.get_id(), '0')
has_recent_compiler = cpp.version().version_compare('>=' + minimum_version)
compiler_requirement = (
  'The tests, tools and benchmarks need GCC 16 or Clang 22, but the compiler is @0@ @1@.'
).format(cpp.get_id(), cpp.version())

build_tests = false
if get_option('tests') == 'auto' and not has_recent_compiler
  message('Skipping the tests.', compiler_requirement)
elif get_option('tests') != 'false'
  # Debian describes doctest only to CMake, which need not be installed. Its one header is enough.
  doctest_dep = dependency('doctest', include_type: 'system', required: false)
  boost_dep = dependency('boost', version: '>=1.74', include_type: 'system', required: false)

  missing = []
  if not cpp.check_header('doctest/doctest.h', dependencies: doctest_dep)
    missing += 'doctest'
  endif
  if not boost_dep.found()
    missing += 'Boost 1.74 or later'
  endif

  build_tests = missing.length() == 0
  advice = 'The tests need @0@, which scripts/test installs.'.format(' and '.join(missing))
  if not build_tests and get_option('tests') == 'true'
    error(advice)
  elif not build_tests
    message('Skipping the tests.', advice)
  endif
endif
