# Every benchmark is optimised and has no assertions, whatever the build's options are. Newer
# versions of Meson enable those of libstdc++ by default.
benchmark_dep = declare_dependency(
  compile_args: ['-O2', '-DNDEBUG', '-U_GLIBCXX_ASSERTIONS'],
  dependencies: dependency('benchmark', include_type: 'system'),
)
benchmark_args = ['-DBLOCKFREQ_WITH_LLVM=@0@'.format(llvm_dep.found().to_int())]

subdir('boost_graph')
subdir('compiled')
subdir('counts')
subdir('layout')
subdir('llvm')
subdir('numbers')
subdir('program')
subdir('propagate')
subdir('estimate')
subdir('updates')
