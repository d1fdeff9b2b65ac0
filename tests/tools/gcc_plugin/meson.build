if gcc_plugin_dep.found()
  test(
    'GCC plugin',
    python,
    args: [gcc_check, 'plugin', host_gcc.full_path(), frequencies_plugin],
    timeout: 120,
  )
endif
