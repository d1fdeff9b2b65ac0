# The compiled mode. meson.build here builds the same library.
add_library(blockfreq_compiled STATIC
  c/counts.cpp
  c/graph.cpp
  default_fail.cpp
  estimator.cpp
  failure.cpp
  graph.cpp
  inference.cpp
  layout.cpp
  program.cpp
  solver.cpp)
add_library(blockfreq::compiled ALIAS blockfreq_compiled)
target_link_libraries(blockfreq_compiled PUBLIC blockfreq::blockfreq)
target_compile_definitions(blockfreq_compiled PUBLIC BLOCKFREQ_COMPILED)
# The C interface unwinds after a failure, even if the host disables exceptions. Without a build
# type CMake would not optimize.
target_compile_options(blockfreq_compiled PRIVATE -fexceptions $<$<CONFIG:>:-O2>)
set_target_properties(blockfreq_compiled PROPERTIES
  OUTPUT_NAME blockfreq
  # A compiler plugin is a shared library.
  POSITION_INDEPENDENT_CODE ON
  # default_fail.cpp must stay an object file of its own.
  UNITY_BUILD OFF)
