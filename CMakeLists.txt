# For projects that use blockfreq from CMake. The tests and benchmarks build with Meson.
cmake_minimum_required(VERSION 4.4)
# A VERSION here would become CMAKE_PROJECT_VERSION in a parent project that has none.
project(blockfreq LANGUAGES CXX)

set(version_header "${PROJECT_SOURCE_DIR}/include/blockfreq/version.hpp")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${version_header}")
file(READ "${version_header}" version)
string(REGEX REPLACE ".*_MAJOR ([0-9]+).*_MINOR ([0-9]+).*_PATCH ([0-9]+).*" "\\1.\\2.\\3"
  version "${version}")
set(blockfreq_VERSION "${version}" CACHE INTERNAL "The version of blockfreq")

# Imported, as find_package gives it, so that a parent can export targets that link to it.
add_library(blockfreq::blockfreq INTERFACE IMPORTED GLOBAL)
target_include_directories(blockfreq::blockfreq INTERFACE "${PROJECT_SOURCE_DIR}/include")
target_compile_features(blockfreq::blockfreq INTERFACE cxx_std_17)

# Optional, because only the Ninja and Visual Studio generators support modules.
option(BLOCKFREQ_MODULE "Define blockfreq::module, for `import blockfreq;`" OFF)
if(BLOCKFREQ_MODULE)
  include(packaging/blockfreqModule.cmake)
endif()

option(BLOCKFREQ_COMPILED "Define blockfreq::compiled, the compiled library" OFF)
if(BLOCKFREQ_COMPILED)
  add_subdirectory(src)
endif()

option(BLOCKFREQ_INSTALL "Install blockfreq's headers and package files" ${PROJECT_IS_TOP_LEVEL})
if(BLOCKFREQ_INSTALL)
  add_subdirectory(packaging)
endif()
