unit_test_sources += files('estimate_test.cpp')
