unit_test_sources += files('counters_test.cpp', 'inference_test.cpp')
