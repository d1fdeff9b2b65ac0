# Both libraries are header-only, so their headers suffice where no package description is found.
cli11_dep = dependency('CLI11', include_type: 'system', required: false)
json_dep = dependency('nlohmann_json', include_type: 'system', required: false)
build_command = (
  cpp.has_header('CLI/CLI.hpp', dependencies: cli11_dep)
  and cpp.has_header('nlohmann/json.hpp', dependencies: json_dep)
)
command_advice = (
  'The blockfreq command needs CLI11 and nlohmann/json (Debian: libcli11-dev nlohmann-json3-dev).'
)

if build_command
  command_args = ['-DBLOCKFREQ_CUSTOM_FAILURE']
  command_libraries = []
  if llvm_dep.found()
    command_args += '-DBLOCKFREQ_COMMAND_HAS_LLVM'
    # A target of its own, because LLVM's include directory may hold another runtime's <cxxabi.h>.
    command_libraries += static_library(
      'llvm_input',
      'llvm_input.cpp',
      cpp_args: command_args,
      dependencies: [tool_dep, llvm_dep],
    )
  endif
  blockfreq_command = executable(
    'blockfreq',
    files('subcommands.cpp', 'analysis.cpp', 'main.cpp'),
    cpp_args: command_args,
    dependencies: [tool_dep, cli11_dep, json_dep],
    link_with: command_libraries,
    install: install_tools,
  )
elif install_tools
  error(command_advice)
else
  message('Skipping the blockfreq command.', command_advice)
endif
