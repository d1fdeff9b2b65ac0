subdir('blockfreq')
subdir('gcc_plugin')
subdir('opt_plugin')
