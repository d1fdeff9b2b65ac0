if llvm_dep.found()
  test(
    'example of the hottest code of a module',
    find_program(meson.project_source_root() / 'tests/program/check_example'),
    args: [
      executable(
        'hot_program',
        'hot_program.cpp',
        dependencies: [checked_dep, llvm_example_dep],
      ),
      llvm['bindir'] / 'llvm-as',
      meson.current_source_dir(),
    ],
    suite: example_suites,
  )
endif
