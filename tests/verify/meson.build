unit_test_sources += files('rounding_test.cpp', 'verify_test.cpp')
