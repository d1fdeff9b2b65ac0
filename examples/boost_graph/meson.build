if has_boost_graph
  test(
    'example Boost.Graph',
    executable('retries', 'retries.cpp', dependencies: [checked_dep, boost_dep]),
    suite: example_suites,
  )
endif
