# Each example instantiates the library again, so only the first ones that a reader meets are in the
# default tier.
example_suites = ['slow', 'example']

# Each of these asserts its own results.
foreach source : [
  'adapting.cpp',
  'counts.cpp',
  'estimate/guessing.cpp',
  'layout/parser_loop.cpp',
  'loop.cpp',
  'numbers/tour.cpp',
  'overview.cpp',
  'program/tour.cpp',
  'reports/folded_blocks.cpp',
  'reports/hot_call.cpp',
  'reports/unfolded_select.cpp',
  'reports/unknown_block.cpp',
  'reports/zero_weights.cpp',
  'tutorial.cpp',
  'updates/every_rule.cpp',
  'updates/host_pass.cpp',
  'updates/new_rule.cpp',
  'updates/plans.cpp',
]
  name = source.replace('.cpp', '')
  test(
    'example ' + name,
    executable(name.underscorify(), source, dependencies: checked_dep),
    suite: name in ['loop', 'tutorial'] ? [] : example_suites,
  )
endforeach

# This one prints its result. It is C++17, because the docs compile it so for a newcomer.
output_test = files('../tests/examples/output_test.py')
heat = executable('heat', 'dot/heat.cpp', dependencies: [checked_dep, cxx17_dep])
if graphviz.found()
  test(
    'example dot/heat',
    python,
    args: [output_test, 'Heat'],
    env: {'HEAT': heat.full_path(), 'DOT': graphviz.full_path()},
    depends: heat,
    suite: example_suites,
  )
endif

# These need a host.
subdir('boost_graph')
subdir('llvm')
subdir('program')
