# A program of its own, because the two modes cannot share a translation unit.
test(
  'C interface',
  executable(
    'c_interface_test',
    'c_interface_test.cpp',
    dependencies: [test_dep, reference_dep, blockfreq_compiled_dep],
  ),
  suite: 'slow',
)
test(
  'the same bits in the compiled mode',
  find_program('bash'),
  args: [
    '-ec',
    'expected=$("$0"); actual=$("$1"); diff <(echo "$expected") <(echo "$actual")',
    checksum,
    executable('same_bits', 'same_bits.cpp', dependencies: blockfreq_compiled_dep),
  ],
  suite: ['slow', 'portability'],
  timeout: 120,
)
