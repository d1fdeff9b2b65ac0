unit_test_sources += files('plan_test.cpp', 'rules_test.cpp')
property_test_sources += files('sequence_test.cpp')
