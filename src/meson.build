# The compiled mode. CMakeLists.txt here builds the same library.
is_library_installed = get_option('compiled') and not meson.is_subproject()
blockfreq_library = static_library(
  'blockfreq',
  'c/counts.cpp',
  'c/graph.cpp',
  'default_fail.cpp',
  'estimator.cpp',
  'failure.cpp',
  'graph.cpp',
  'inference.cpp',
  'layout.cpp',
  'program.cpp',
  'solver.cpp',
  # The C interface unwinds after a failure, even if the host disables exceptions.
  cpp_args: ['-DBLOCKFREQ_COMPILED', '-fexceptions'],
  dependencies: blockfreq_dep,
  # A compiler plugin is a shared library.
  pic: true,
  # default_fail.cpp must stay an object file of its own.
  override_options: ['cpp_std=c++17', 'unity=off'],
  build_by_default: is_library_installed,
  install: is_library_installed,
)
blockfreq_compiled_dep = declare_dependency(
  compile_args: '-DBLOCKFREQ_COMPILED',
  dependencies: blockfreq_dep,
  link_with: blockfreq_library,
)
meson.override_dependency('blockfreq-compiled', blockfreq_compiled_dep)
