unit_test_sources += files('reader_test.cpp', 'traits_test.cpp')
