# The compiler, language standard and flags of everything that this project builds for itself.
if not has_recent_compiler
  error(compiler_requirement, 'Set CXX to select another compiler.')
endif
python = find_program('python3')

# Meson 1.0 has no `cpp_std=c++23`, and warns about the one-hyphen spelling of the flag. Project
# arguments override `cpp_std`, so a target selects another standard by a dependency: `cxx17_dep`.
add_project_arguments(
  '--std=c++23',
  '-Wconversion',
  '-Wsign-conversion',
  '-Wshadow',
  '-Wold-style-cast',
  language: 'cpp',
)
cxx17_dep = declare_dependency(compile_args: '-std=c++17')

# The library with its internal assertions, and `assert`, enabled: for tests and examples.
checked_dep = declare_dependency(
  compile_args: ['-DBLOCKFREQ_ENABLE_ASSERTIONS', '-UNDEBUG'],
  dependencies: blockfreq_dep,
)
# Tools are tested with assertions and installed without them.
tool_dep = install_tools ? blockfreq_dep : checked_dep

# scripts/test builds at -O0, because most tests take longer to optimise than to run. A test whose
# run time dominates sets `override_options: optimized`.
is_sanitized = get_option('b_sanitize') != 'none'
optimized = get_option('optimization') == '0' and not is_sanitized ? ['optimization=1'] : []
