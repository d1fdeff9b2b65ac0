// The LLVM adapters, on real IR and machine code. LLVM's headers are slow to compile, so all the
// cases share this unit.
#include <llvm/Config/llvm-config.h>

#include "conversion_cases.hpp"
#include "count_cases.hpp"
#include "editing_cases.hpp"
#include "hint_cases.hpp"
#include "layout_cases.hpp"
#include "machine_cases.hpp"
#include "reading_cases.hpp"
#include "writing_cases.hpp"

// The corpus is bitcode of LLVM 22.
#if LLVM_VERSION_MAJOR >= 22
#include "corpus_cases.hpp"
#endif
