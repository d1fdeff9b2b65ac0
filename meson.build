project(
  'blockfreq',
  'cpp',
  version: run_command(
    find_program('python3'),
    files('packaging/read_version.py', 'include/blockfreq/version.hpp'),
    check: true,
  ).stdout().strip(),
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['optimization=2', 'debug=false', 'warning_level=3', 'unity_size=12'],
)

blockfreq_dep = declare_dependency(include_directories: 'include')
meson.override_dependency('blockfreq', blockfreq_dep)

if meson.is_subproject()
  subdir('src')
else
  subdir('packaging')

  subdir('tests/dependencies')
  install_tools = get_option('tools')
  build_benchmarks = get_option('benchmarks')

  # Installing the headers needs nothing below, so it works with any compiler.
  if build_tests or install_tools or build_benchmarks
    subdir('tests/toolchain')
    subdir('tests/hosts')
  endif
  # After the project's arguments, which must precede every target.
  subdir('src')
  if build_tests or build_benchmarks
    subdir('tests/reference')
  endif
  if build_tests or install_tools
    subdir('tools')
  endif
  if build_tests
    subdir('tests')
    subdir('examples')
  endif
  if build_benchmarks
    subdir('benchmarks')
  endif
endif
