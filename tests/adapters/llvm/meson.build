# The oldest LLVM that the adapters support. The examples use it too.
llvm19_dep = dependency('', required: false)
llvm19_config = find_program('llvm-config-19', required: false)
if not llvm19_config.found()
  message('Skipping the tests against LLVM 19: install llvm-19-dev to build them.')
elif get_option('b_sanitize') != 'none'
  message('Skipping the tests against LLVM 19: they run in builds without sanitizers.')
else
  llvm19 = {}
  foreach query : ['bindir', 'cxxflags', 'includedir', 'ldflags', 'libs']
    llvm19 += {query: run_command(llvm19_config, '--' + query, check: true).stdout().strip()}
  endforeach
  llvm19_dep = declare_dependency(
    # LLVM 19 includes <ciso646>, which libstdc++ warns about from C++20 on.
    compile_args: llvm19['cxxflags'].split() + ['-isystem', llvm19['includedir'], '-Wno-cpp'],
    link_args: llvm19['ldflags'].split() + llvm19['libs'].split(),
  )
endif

llvm_hosts = {}
if llvm_dep.found()
  llvm_hosts += {'22': [llvm_dep, llvm['bindir']]}
endif
if llvm19_dep.found()
  llvm_hosts += {'19': [llvm19_dep, llvm19['bindir']]}
endif

foreach version, host : llvm_hosts
  mir = custom_target(
    input: 'machine.ll',
    output: 'machine' + version + '.mir',
    command: [host[1] / 'llc', '-stop-after=finalize-isel', '@INPUT@', '-o', '@OUTPUT@'],
  )
  llvm_test = executable(
    'llvm' + version + '_test',
    files('llvm_test.cpp') + (version == '22' ? llvm_test_sources : []),
    # The tests need C++23 and exceptions. The example takes LLVM's flags as they are.
    cpp_args: ['-std=c++23', '-fexceptions'] + unity_args,
    dependencies: [test_dep, host[0]],
    override_options: unity_build,
  )
  test(
    'LLVM ' + version,
    llvm_test,
    args: '--test-suite-exclude=corpus',
    env: {'BLOCKFREQ_MIR': mir.full_path()},
    depends: mir,
    suite: version == '19' ? ['slow'] : [],
  )
  if version == '22' and corpus != ''
    test(
      'corpus as LLVM IR',
      llvm_test,
      args: '--test-suite=corpus',
      env: {'BLOCKFREQ_CORPUS': corpus},
      suite: 'corpus',
      timeout: 300,
    )
  endif
endforeach
