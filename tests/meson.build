# The `suite` of a test selects its tier:
#   quick    scripts/test --quick, the edit loop: needs no host and compiles and runs in seconds
#   (none)   scripts/test
#   slow     scripts/test --full, and .ci/run: slow to run or to compile
#   corpus   as slow, if -Dcorpus names a directory of real programs

corpus = get_option('corpus')
if corpus != ''
  # Tests run in the build directory. An absolute path stays as it is.
  corpus = meson.project_source_root() / corpus
endif

# What every doctest program links: main(), and a failure function that throws.
test_args = ['-DBLOCKFREQ_CUSTOM_FAILURE', '-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS']
if cpp.get_id() == 'clang'
  # Clang reports doctest's __COUNTER__ as an extension, and libstdc++ its <ciso646> as removed.
  test_args += ['-Wno-c2y-extensions', '-Wno-#warnings']
endif
test_dep = declare_dependency(
  compile_args: test_args,
  include_directories: '.',
  dependencies: [checked_dep, doctest_dep],
  link_with: static_library(
    'test_main',
    'support/main.cpp',
    cpp_args: test_args,
    dependencies: [checked_dep, doctest_dep],
    override_options: ['optimization=0'],
  ),
)

# Most of a test's compile time goes into instantiating the library, so the subdirectories add their
# sources to a few programs, each of which is a unity build.
unit_test_sources = files('profile_test.cpp')  # may have cases in the suite `slow`
property_test_sources = []  # optimised; may have cases in the suites `slow` and `corpus`
llvm_test_sources = []  # need LLVM 22; may have cases in the suite `corpus`
unity_build = get_option('unity_tests') ? ['unity=on'] : []
# There, a local variable of one file can have the name of a global of another.
unity_args = get_option('unity_tests') ? ['-Wno-shadow'] : []

subdir('adapters/boost')
subdir('adapters/gcc')
subdir('compile_fail')
subdir('corpus')
subdir('counts')
subdir('docs')
subdir('estimate')
subdir('gdb')
subdir('graph')
subdir('io')
subdir('layout')
subdir('number')
subdir('portability')
subdir('compiled')  # after portability, whose checksum program it uses
subdir('program')
subdir('propagate')
subdir('tools/command')
subdir('tools/gcc_plugin')
subdir('tools/opt_plugin')
subdir('update')
subdir('verify')
# After the directories that add to llvm_test_sources.
subdir('adapters/llvm')

unit_tests = executable(
  'unit_tests',
  unit_test_sources,
  cpp_args: unity_args,
  dependencies: [test_dep, reference_dep],
  override_options: unity_build,
)
test('unit tests', unit_tests, args: '--test-suite-exclude=graphviz,slow', suite: 'quick')
test('unit tests, slow', unit_tests, args: '--test-suite=slow', suite: 'slow', timeout: 300)

graphviz = find_program('dot', required: get_option('graphviz'))
if graphviz.found()
  test(
    'DOT in Graphviz',
    unit_tests,
    args: '--test-suite=graphviz',
    env: {'DOT': graphviz.full_path()},
    timeout: 120,
  )
else
  message('Skipping the tests that render DOT: install graphviz to run them.')
endif

property_tests = executable(
  'property_tests',
  property_test_sources,
  cpp_args: unity_args,
  dependencies: [test_dep, reference_dep, boost_dep, dependency('threads')],
  override_options: unity_build + optimized,
)
test('property tests', property_tests, args: '--test-suite-exclude=slow,corpus', timeout: 300)
foreach suite : corpus == '' ? ['slow'] : ['slow', 'corpus']
  test(
    'property tests, ' + suite,
    property_tests,
    args: '--test-suite=' + suite,
    env: {'BLOCKFREQ_CORPUS': corpus},
    suite: suite,
    priority: 1,
    timeout: 900,
  )
endforeach
