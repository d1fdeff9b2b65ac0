// What differs between compilers and language versions.
#pragma once

#include "../../version.hpp"

// Marks functions that allocate: constant evaluation allows that from C++20 on.
#if defined(__cpp_constexpr_dynamic_alloc)
#define BLOCKFREQ_CONSTEXPR20 constexpr
#else
#define BLOCKFREQ_CONSTEXPR20 inline
#endif

// Marks the functions that src/ compiles once if BLOCKFREQ_COMPILED is defined. Other translation
// units then see only a declaration, or an `extern template` for `Graph`.
#if defined(BLOCKFREQ_COMPILED)
#define BLOCKFREQ_LIBRARY_INLINE
#define BLOCKFREQ_LIBRARY_ALWAYS_INLINE
#define BLOCKFREQ_LIBRARY_CONSTEXPR20
#else
#define BLOCKFREQ_LIBRARY_INLINE inline
#define BLOCKFREQ_LIBRARY_ALWAYS_INLINE BLOCKFREQ_INLINE
#define BLOCKFREQ_LIBRARY_CONSTEXPR20 BLOCKFREQ_CONSTEXPR20
#endif

// At -O2 GCC leaves small arithmetic as calls and inlines rare paths into hot loops.
#if defined(__GNUC__)
#define BLOCKFREQ_INLINE [[gnu::always_inline]]
#define BLOCKFREQ_INLINE_LAMBDA __attribute__((always_inline))
#define BLOCKFREQ_NOINLINE [[gnu::noinline]]
#define BLOCKFREQ_COLD [[gnu::noinline, gnu::cold]]
#define BLOCKFREQ_UNLIKELY(condition) __builtin_expect(static_cast<bool>(condition), 0)
#else
#define BLOCKFREQ_INLINE
#define BLOCKFREQ_INLINE_LAMBDA
#define BLOCKFREQ_NOINLINE
#define BLOCKFREQ_COLD
#define BLOCKFREQ_UNLIKELY(condition) (condition)
#endif

#if defined(__SANITIZE_ADDRESS__)
#define BLOCKFREQ_ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define BLOCKFREQ_ADDRESS_SANITIZER
#endif
#endif

// Every name but `fail` lives in a versioned inline namespace, so that two plugins with different
// versions of blockfreq in one compiler share no symbol. Clang leaves `namespace
// blockfreq::detail` unversioned, so private code is enclosed in these macros too.
// The two modes define some functions differently, so they share no symbol either.
#if defined(BLOCKFREQ_COMPILED)
#define BLOCKFREQ_PASTE_VERSION(major, minor, patch) v##major##_##minor##_##patch##_compiled
#else
#define BLOCKFREQ_PASTE_VERSION(major, minor, patch) v##major##_##minor##_##patch
#endif
#define BLOCKFREQ_VERSION_NAME(major, minor, patch) BLOCKFREQ_PASTE_VERSION(major, minor, patch)
#define BLOCKFREQ_BEGIN_NAMESPACE                                                           \
  namespace blockfreq {                                                                     \
  inline namespace BLOCKFREQ_VERSION_NAME(BLOCKFREQ_VERSION_MAJOR, BLOCKFREQ_VERSION_MINOR, \
                                          BLOCKFREQ_VERSION_PATCH) {
#define BLOCKFREQ_END_NAMESPACE \
  }                             \
  }

// Checks an internal invariant if BLOCKFREQ_ENABLE_ASSERTIONS is defined, as it is in the tests.
// Misuse of the API is checked in every build, by the functions in `detail::fault`.
#if defined(BLOCKFREQ_ENABLE_ASSERTIONS)
#define BLOCKFREQ_ASSERT(condition) \
  ((condition) ? void()             \
               : ::blockfreq::detail::fault::assertion_failed(#condition, __FILE__, __LINE__))
#else
#define BLOCKFREQ_ASSERT(condition) static_cast<void>(sizeof(!(condition)))
#endif

BLOCKFREQ_BEGIN_NAMESPACE
namespace detail {

/// std::is_constant_evaluated, for C++17 too.
constexpr bool in_constant_expression() noexcept { return __builtin_is_constant_evaluated(); }

}  // namespace detail
BLOCKFREQ_END_NAMESPACE
