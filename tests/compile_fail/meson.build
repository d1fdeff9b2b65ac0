# With the build's own compiler. CI has one build with GCC and one with Clang.
if cpp.get_argument_syntax() == 'gcc'
  test(
    'misuse does not compile',
    python,
    args: [files('check.py'), meson.project_source_root() / 'include', cpp.cmd_array()],
    suite: 'slow',
    timeout: 300,
  )
endif
