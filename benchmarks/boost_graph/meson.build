benchmark(
  'Boost.Graph',
  executable(
    'boost_graph_benchmark',
    'boost_graph_benchmark.cpp',
    # GCC 16 misreads a vector's bounds in the constructor of Boost's compressed_sparse_row_graph.
    cpp_args: '-Wno-array-bounds',
    include_directories: '../../tests',
    dependencies: [blockfreq_dep, benchmark_dep, dependency('boost', include_type: 'system')],
  ),
  timeout: 300,
)
