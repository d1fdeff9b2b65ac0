gdb = find_program('gdb', required: get_option('gdb'))
gdb_has_python = (
  gdb.found()
  and run_command(gdb, '-nx', '-batch', '-ex', 'python import gdb', check: false).returncode() == 0
)
if is_sanitized
  message('Skipping the pretty printers: they are tested in builds without sanitizers.')
elif gdb_has_python
  test(
    'GDB printers',
    python,
    args: [
      files('check.py'),
      gdb.full_path(),
      executable(
        'gdb_values',
        'values.cpp',
        dependencies: checked_dep,
        link_with: static_library(
          'optimized_out',
          'optimized_out.cpp',
          dependencies: checked_dep,
          override_options: ['optimization=2', 'debug=true'],
        ),
        override_options: ['optimization=0', 'debug=true'],
      ),
    ],
    suite: 'slow',
    timeout: 120,
  )
elif get_option('gdb').enabled()
  error('The pretty printers need a GDB that was built with Python.')
else
  message('Skipping the pretty printers: install gdb, with Python, to test them.')
endif
