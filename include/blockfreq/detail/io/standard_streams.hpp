// Includes <ostream> and <format> ahead of their users if GCC's own headers came first.
//
// gcc-plugin.h redefines the functions of <cctype> as macros that do not compile, and both standard
// headers use those names. The macros are suspended here and then restored.
#pragma once

#if defined(SAFE_CTYPE_H)
#pragma push_macro("isalnum")
#undef isalnum
#pragma push_macro("isalpha")
#undef isalpha
#pragma push_macro("iscntrl")
#undef iscntrl
#pragma push_macro("isdigit")
#undef isdigit
#pragma push_macro("isgraph")
#undef isgraph
#pragma push_macro("islower")
#undef islower
#pragma push_macro("isprint")
#undef isprint
#pragma push_macro("ispunct")
#undef ispunct
#pragma push_macro("isspace")
#undef isspace
#pragma push_macro("isupper")
#undef isupper
#pragma push_macro("isxdigit")
#undef isxdigit
#pragma push_macro("tolower")
#undef tolower
#pragma push_macro("toupper")
#undef toupper

#include <ostream>
#include <version>
#if defined(__cpp_lib_format)
#include <format>
#endif

#pragma pop_macro("isalnum")
#pragma pop_macro("isalpha")
#pragma pop_macro("iscntrl")
#pragma pop_macro("isdigit")
#pragma pop_macro("isgraph")
#pragma pop_macro("islower")
#pragma pop_macro("isprint")
#pragma pop_macro("ispunct")
#pragma pop_macro("isspace")
#pragma pop_macro("isupper")
#pragma pop_macro("isxdigit")
#pragma pop_macro("tolower")
#pragma pop_macro("toupper")
#endif
