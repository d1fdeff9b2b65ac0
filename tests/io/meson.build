unit_test_sources += files('dot_test.cpp', 'text_counts_test.cpp', 'text_format_test.cpp')
