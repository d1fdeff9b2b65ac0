# Defines blockfreq::module, for `import blockfreq;`, from the headers of blockfreq::blockfreq. It is
# compiled in the consumer's build, because a compiled module suits only one compiler and standard.
if(NOT TARGET blockfreq::module)
  block()
    get_target_property(include_directory blockfreq::blockfreq INTERFACE_INCLUDE_DIRECTORIES)
    add_library(blockfreq_module STATIC EXCLUDE_FROM_ALL)
    add_library(blockfreq::module ALIAS blockfreq_module)
    target_sources(blockfreq_module PUBLIC FILE_SET CXX_MODULES
      BASE_DIRS "${include_directory}" FILES "${include_directory}/blockfreq/blockfreq.cppm")
    target_compile_features(blockfreq_module PUBLIC cxx_std_20)
    target_link_libraries(blockfreq_module PUBLIC blockfreq::blockfreq)
    # A compiler plugin is a shared library.
    set_target_properties(blockfreq_module PROPERTIES POSITION_INDEPENDENT_CODE ON)
  endblock()
endif()
