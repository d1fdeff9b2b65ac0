# Built with the flags of `llvm-config --cxxflags`, as they are.
foreach version, host : {'22': llvm_dep.found() ? llvm_example_dep : llvm_dep, '19': llvm19_dep}
  if host.found()
    test(
      'example for LLVM ' + version,
      executable(
        'llvm' + version + '_tour',
        'llvm_tour.cpp',
        dependencies: [checked_dep, host],
      ),
      # Sanitized builds, which run the other examples in CI, leave out LLVM 19.
      suite: version == '19' ? 'slow' : example_suites,
    )
  endif
endforeach
