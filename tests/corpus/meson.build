property_test_sources += files('corpus_test.cpp')
