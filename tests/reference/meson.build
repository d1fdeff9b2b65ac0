reference_dep = declare_dependency(
  include_directories: '..',
  link_with: static_library(
    'reference',
    'reference.cpp',
    dependencies: dependency('boost', version: '>=1.74', include_type: 'system'),
    # The reference is not under test, and sanitized arbitrary precision is slow.
    override_options: ['b_sanitize=none', 'optimization=1'],
  ),
)
