unit_test_sources += files('interface_test.cpp')
property_test_sources += files('agreement_test.cpp')
llvm_test_sources += files('llvm_program_test.cpp')
