unit_test_sources += files('circulation_test.cpp')

if llvm_dep.found()
  opt_plugin_env = {
    'BLOCKFREQ_OPT': llvm['bindir'] / 'opt',
    'BLOCKFREQ_OPT_PLUGIN': opt_plugin.full_path(),
    'BLOCKFREQ_CORPUS': corpus,
  }
  if is_sanitized
    runtime = cpp.get_id() == 'clang' ? 'libclang_rt.asan-' + host_machine.cpu() : 'libasan'
    opt_plugin_env += {
      'BLOCKFREQ_OPT': meson.current_source_dir() / 'sanitized-opt',
      'BLOCKFREQ_PLAIN_OPT': llvm['bindir'] / 'opt',
      'BLOCKFREQ_SANITIZER_RUNTIME': run_command(
        cpp.cmd_array(),
        '-print-file-name=' + runtime + '.so',
        check: true,
      ).stdout().strip(),
    }
  endif
  foreach name : ['show', 'audit'] + (corpus == '' ? [] : ['corpus'])
    test(
      'opt plugin, ' + name,
      python,
      args: ['-B', files(name + '_test.py')],
      env: opt_plugin_env,
      depends: opt_plugin,
      suite: name == 'corpus' ? 'corpus' : 'slow',
      timeout: 120,
    )
  endforeach

  clang = find_program(llvm['bindir'] / 'clang', required: false)
  if clang.found()
    test(
      'opt plugin, round trip',
      python,
      args: ['-B', files('round_trip_test.py')],
      env: opt_plugin_env + {
        'BLOCKFREQ_CLANG': clang.full_path(),
        'BLOCKFREQ_RUNTIME': counter_runtime.full_path(),
      },
      depends: [opt_plugin, counter_runtime],
      suite: 'slow',
      timeout: 240,
    )
  else
    message('Skipping the round trip of the opt plugin: install clang-22 to test it.')
  endif
endif
