has_boost_graph = meson.get_compiler('cpp').has_header(
  'boost/graph/graph_traits.hpp',
  dependencies: boost_dep,
)
if has_boost_graph
  test(
    'Boost.Graph adapter',
    executable(
      'boost_graph_test',
      'boost_graph_test.cpp',
      dependencies: [test_dep, reference_dep, boost_dep],
    ),
    timeout: 120,
  )
else
  message('Skipping the Boost.Graph adapter: install libboost-dev to test it.')
endif
