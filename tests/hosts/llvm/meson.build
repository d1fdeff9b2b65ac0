# Meson's own search knows only the versions of LLVM that came out before it did.
llvm_config = find_program(
  'llvm-config-22',
  'llvm-config',
  version: ['>=22', '<23'],
  required: get_option('llvm'),
)
llvm_dep = dependency('', required: false)
if llvm_config.found()
  llvm = {}
  foreach query : ['bindir', 'cppflags', 'cxxflags', 'includedir', 'ldflags', 'libs']
    llvm += {query: run_command(llvm_config, '--' + query, check: true).stdout().strip()}
  endforeach
  # LLVM's headers are not written to our warnings.
  llvm_headers = ['-isystem', llvm['includedir']]
  # For tests and benchmarks, which need exceptions.
  llvm_dep = declare_dependency(
    compile_args: llvm['cppflags'].split() + llvm_headers,
    link_args: llvm['ldflags'].split() + llvm['libs'].split(),
  )
  # LLVM's flags as they are, for the examples.
  llvm_example_dep = declare_dependency(
    compile_args: llvm['cxxflags'].split() + llvm_headers,
    link_args: llvm['ldflags'].split() + llvm['libs'].split(),
  )
else
  message('Skipping whatever needs LLVM: install llvm-22-dev to build it.')
endif
