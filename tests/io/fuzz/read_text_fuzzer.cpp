// The libFuzzer target for the text reader. scripts/fuzz builds and runs it.
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "check_text.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto result = text_properties::check_text({reinterpret_cast<const char*>(data), size});
  if (!result) {
    std::fprintf(stderr, "violated: %s\n", result.error().c_str());
    std::abort();
  }
  return 0;
}
