# What `cmake --install` installs: the same package as meson.build here describes.
include(GNUInstallDirs)

file(RELATIVE_PATH data_to_include
  "${CMAKE_INSTALL_FULL_DATADIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")

function(blockfreq_install_template name directory)
  configure_file("${name}.in" "${name}" @ONLY)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${name}"
    DESTINATION "${CMAKE_INSTALL_DATADIR}/${directory}")
endfunction()
blockfreq_install_template(blockfreq.pc pkgconfig)
blockfreq_install_template(blockfreqConfig.cmake cmake/blockfreq)
blockfreq_install_template(blockfreqConfigVersion.cmake cmake/blockfreq)

if(BLOCKFREQ_COMPILED)
  file(RELATIVE_PATH data_to_library
    "${CMAKE_INSTALL_FULL_DATADIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  include(CheckCXXSymbolExists)
  check_cxx_symbol_exists(_LIBCPP_VERSION cstddef BLOCKFREQ_USES_LIBCXX)
  set(cxx_runtime stdc++)
  if(BLOCKFREQ_USES_LIBCXX)
    set(cxx_runtime c++)
  endif()
  blockfreq_install_template(blockfreq-compiled.pc pkgconfig)
  blockfreq_install_template(blockfreqCompiled.cmake cmake/blockfreq)
  install(TARGETS blockfreq_compiled)
endif()

install(FILES blockfreqModule.cmake DESTINATION "${CMAKE_INSTALL_DATADIR}/cmake/blockfreq")
install(DIRECTORY ../include/blockfreq DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY gdb DESTINATION "${CMAKE_INSTALL_DATADIR}/blockfreq" PATTERN __pycache__ EXCLUDE)
install(FILES ../LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/licenses/blockfreq")
