if build_command
  command_tests = {'command': {'env': {}, 'depends': []}}
  if llvm_dep.found()
    command_tests += {
      'llvm': {'env': {'BLOCKFREQ_LLVM_AS': llvm['bindir'] / 'llvm-as'}, 'depends': []},
    }
  endif
  if gcc_plugin_dep.found()
    command_tests += {
      'gcc': {
        'env': {
          'BLOCKFREQ_GCC': host_gcc.full_path(),
          'BLOCKFREQ_GCC_PLUGIN': frequencies_plugin.full_path(),
        },
        'depends': [frequencies_plugin],
      },
    }
  endif
  foreach name, settings : command_tests
    test(
      'blockfreq command, ' + name + '_test.py',
      python,
      args: ['-B', files(name + '_test.py')],
      env: settings['env'] + {'BLOCKFREQ_COMMAND': blockfreq_command.full_path()},
      depends: settings['depends'] + [blockfreq_command],
      suite: 'slow',
      timeout: 120,
    )
  endforeach
endif
