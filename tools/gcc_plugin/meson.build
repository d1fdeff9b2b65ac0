if gcc_plugin_dep.found()
  frequencies_plugin = shared_module(
    'frequencies',
    'frequencies.cpp',
    name_prefix: '',
    dependencies: gcc_plugin_dep,
    override_options: gcc_plugin_options,
    install: install_tools,
    install_dir: get_option('libdir') / 'blockfreq',
  )
endif
