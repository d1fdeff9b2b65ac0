if gcc_plugin_dep.found()
  gcc_check = files('check.py')
  gcc_test_plugin = shared_module(
    'adapter_test',
    'adapter_test.cpp',
    name_prefix: '',
    dependencies: [gcc_plugin_dep, reference_dep],
    override_options: gcc_plugin_options,
  )
  test(
    'GCC adapter',
    python,
    args: [gcc_check, 'adapter', host_gcc.full_path(), gcc_test_plugin],
    timeout: 120,
  )
  test(
    'GCC adapter on measured profiles',
    python,
    args: [gcc_check, 'profiles', host_gcc.full_path(), gcc_test_plugin],
    suite: 'slow',
    timeout: 120,
  )
endif
