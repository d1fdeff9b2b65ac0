# Debian's modules are visible only to Debian's Python, which need not be the first on PATH.
docs_python = find_program('/usr/bin/python3', 'python3')
docs_option = get_option('docs').require(
  run_command(docs_python, '-c', 'import clang.cindex, markdown_it', check: false).returncode() == 0
  and find_program('clang-format-22', required: false).found(),
  error_message: 'install python3-clang-22, python3-markdown-it and clang-format-22',
).require(
  llvm_dep.found() and gcc_plugin_dep.found(),
  error_message: 'the manual covers the adapters, so it needs the headers of LLVM and GCC',
)

if docs_option.allowed() and not is_sanitized
  test(
    'the manual shows tested code and has no broken link',
    docs_python,
    args: ['-B', files('check_pages.py'), meson.project_source_root(), meson.project_build_root()],
  )
  test(
    'the reference is complete and current',
    docs_python,
    args: ['-B', files('../../scripts/reference/generate.py'), '--check', '--gcc-headers', gcc_headers],
    timeout: 120,
  )
  test('the checkers of the manual', docs_python, args: ['-B', files('checkers_test.py')])
elif not is_sanitized
  message('Skipping the checks of the manual: -Ddocs=enabled says what they need.')
endif
