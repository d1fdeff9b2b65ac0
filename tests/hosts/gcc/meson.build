host_gcc = find_program('gcc-16', 'gcc', required: get_option('gcc_plugin'))
gcc_headers = ''
# Meson 1.0 reads the version of `x86_64-conda-linux-gnu-gcc` as 86, so the compiler is asked.
if host_gcc.found() and run_command(host_gcc, '-dumpversion', check: true).stdout().startswith('16')
  gcc_headers = run_command(host_gcc, '-print-file-name=plugin', check: true).stdout().strip()
  gcc_headers = gcc_headers / 'include'
endif
gcc_plugin_option = get_option('gcc_plugin').require(
  host_gcc.found() and import('fs').exists(gcc_headers / 'gcc-plugin.h'),
  error_message: 'install the plugin headers of GCC 16, and libgmp-dev',
)

gcc_plugin_dep = dependency('', required: false)
if gcc_plugin_option.allowed()
  # GCC declares `edge`, `loop` and `function` globally, which many a local name then shadows.
  gcc_plugin_dep = declare_dependency(
    compile_args: ['-isystem', gcc_headers, '-Wno-shadow'],
    dependencies: [tool_dep, cxx17_dep],
  )
  # GCC has neither type information nor a sanitizer's runtime to offer a plugin.
  gcc_plugin_options = ['b_sanitize=none', 'cpp_rtti=false']
else
  message('Skipping the GCC adapter and plugin: install the plugin headers of GCC 16.')
endif
