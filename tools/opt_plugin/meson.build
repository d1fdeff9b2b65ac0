if llvm_dep.found()
  # The `opt` that loads the plugin supplies LLVM.
  opt_plugin = shared_module(
    'blockfreq_opt',
    'plugin.cpp',
    name_prefix: '',
    dependencies: [tool_dep, llvm_example_dep.partial_dependency(compile_args: true)],
    install: install_tools,
    install_dir: get_option('libdir') / 'blockfreq',
  )
  # Instrumented programs link it, and they may be C and have no sanitizer's runtime.
  counter_runtime = static_library(
    'blockfreq_runtime',
    'runtime.cpp',
    dependencies: tool_dep,
    override_options: ['b_sanitize=none', 'cpp_eh=none', 'cpp_rtti=false'],
    pic: true,
    install: install_tools,
    install_dir: get_option('libdir') / 'blockfreq',
  )
endif
