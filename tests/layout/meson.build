unit_test_sources += files('layout_test.cpp')
