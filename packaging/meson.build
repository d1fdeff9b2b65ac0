# What `meson install` installs. CMakeLists.txt here fills in the same templates, and
# tests/packaging/check holds the two to the same bytes.
install_library = get_option('compiled')
values = {'blockfreq_VERSION': meson.project_version()}
templates = {
  'blockfreq.pc': 'pkgconfig',
  'blockfreqConfig.cmake': 'cmake/blockfreq',
  'blockfreqConfigVersion.cmake': 'cmake/blockfreq',
}
if install_library
  libcxx = meson.get_compiler('cpp').get_define('_LIBCPP_VERSION', prefix: '#include <cstddef>')
  values += {'cxx_runtime': libcxx == '' ? 'stdc++' : 'c++'}
  templates += {'blockfreq-compiled.pc': 'pkgconfig', 'blockfreqCompiled.cmake': 'cmake/blockfreq'}
endif

# The package files hold only relative paths, so the prefix can be moved.
foreach name, option : {'data_to_include': 'includedir', 'data_to_library': 'libdir'}
  relative_path = run_command(
    find_program('python3'),
    '-c',
    'import os, sys; print(os.path.relpath(*sys.argv[1:]).replace(os.sep, "/"))',
    get_option('prefix') / get_option(option),
    get_option('prefix') / get_option('datadir'),
    check: true,
  ).stdout().strip()
  values += {name: relative_path}
endforeach

foreach name, directory : templates
  configure_file(
    input: name + '.in',
    output: name,
    configuration: values,
    install_dir: get_option('datadir') / directory,
  )
endforeach

install_data('blockfreqModule.cmake', install_dir: get_option('datadir') / 'cmake/blockfreq')
install_subdir('../include/blockfreq', install_dir: get_option('includedir'))
install_subdir(
  'gdb',
  exclude_directories: 'blockfreq_gdb/__pycache__',
  install_dir: get_option('datadir') / 'blockfreq',
)
install_data('../LICENSE', install_dir: get_option('datadir') / 'licenses/blockfreq')
