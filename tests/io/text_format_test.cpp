#include <doctest/doctest.h>

#include <blockfreq/io/text_format.hpp>
#include <filesystem>
#include <format>

#include "fuzz/check_text.hpp"
#include "support/cfg.hpp"
#include "support/counting_resource.hpp"
#include "support/misuse.hpp"
#include "support/pointer_graph.hpp"
#include "support/shapes.hpp"

namespace text_format_test {
namespace {

using namespace blockfreq;
using namespace std::string_literals;
using text_properties::check_text;

/// The text written again, or "LINE: CAUSE".
std::string rewrite_text(const std::string& text) {
  const TextFile file = read_text(text);
  if (file.error) return std::format("{}: {}", file.error->line, file.error->cause);
  return text_properties::write_file(file);
}

std::string make_version_2(const std::string& functions) {
  return "version 2\n" + functions + "end\n";
}

std::filesystem::path get_seed_directory() {
  return std::filesystem::path(__FILE__).parent_path() / "fuzz/seeds";
}
std::string read_seed(const char* name) { return read_file(get_seed_directory() / name); }

TEST_CASE("a version 1 file is read whole") {
  const std::string text = read_seed("valid_version_1.cfg");
  const TextFile file = read_text(text);
  REQUIRE(file.functions.size() == 4);
  const TextFunction& first = file.functions[0];
  CHECK(first.name == "sum of%%zz");
  CHECK(first.entry_count == Count(1000));
  CHECK(first.line == 3);
  CHECK((!first.cfg_hash && first.blocks.empty()));
  const Cfg cfg = to_cfg(first.graph);
  REQUIRE(cfg[0].size() == 3);
  CHECK((cfg[0][1].target == 2 && cfg[0][1].weight == UINT64_MAX));
  CHECK(file.functions[1].name.empty());
  CHECK(!file.functions[1].entry_count);
  CHECK(file.functions[3].name == "caf\xE9");
  CHECK(rewrite_text(text) ==
        make_version_2(
            "function sum%20of%25%25zz 4 1000\n1:3 2:18446744073709551615 1:0\n2:7\n-\n3:1\n"
            "function % 0\nfunction version 1 0\n-\nfunction caf%E9 2\n1:1\n1:99\n"));
  CHECK(rewrite_text("") == make_version_2(""));
}

TEST_CASE("version 2 has a CFG hash, block names, and counts that may be unknown") {
  const std::string text = read_seed("valid_version_2.cfg");
  const TextFile file = read_text(text);
  REQUIRE(file.functions.size() == 2);
  const TextFunction& function = file.functions[0];
  const auto loop = function.graph.block(1);
  CHECK(function.cfg_hash == 0xC0FFEE12345678U);
  CHECK(function.get_block_name(loop) == "loop body");
  CHECK(function.get_block_count(loop) == Count(40));
  CHECK(function.blocks[1].edge_counts ==
        std::vector<std::optional<Count>>{std::nullopt, Count(10), std::nullopt});
  CHECK(!function.get_block_count(function.graph.block(2)));
  CHECK(file.functions[1].cfg_hash == UINT64_MAX);
  CHECK(!file.functions[1].entry_count);
  CHECK(
      rewrite_text(text) ==
      make_version_2("function count_down 3 10 hash=00C0FFEE12345678\nname=entry count=10 1:1:10\n"
                     "name=loop%20body count=40 1:3 2:1:10 2:0\n-\n"
                     "function no_blocks 0 hash=FFFFFFFFFFFFFFFF\n"));
}

TEST_CASE("concatenated files of either version, with byte order marks, are one file") {
  CHECK(rewrite_text(read_seed("valid_concatenated.cfg")) ==
        make_version_2("function a 1\n-\nfunction b 1\ncount=0 0:0:0\nfunction c 0\n"));
}

TEST_CASE("errors in version 1 give the line, the field and the value") {
  const std::pair<const char*, const char*> cases[] = {
      {"\r\n\r\n1:1", "3: expected 'function NAME BLOCKS [ENTRY_COUNT]', found '1:1'"},
      {"function", "1: the function name is missing"},
      {"function f", "1: the number of blocks is missing, expected a decimal integer"},
      {"function f x", "1: the number of blocks is 'x', expected a decimal integer"},
      {"function f 1 -1\n-",
       "1: the entry count is '-1', expected a decimal integer from 0 to 2^64 - 1"},
      {"function f 1 2 3\n-", "1: unexpected '3' after the entry count"},
      {"function f 268435457",
       "1: the number of blocks is '268435457', expected at most 268435456"},
      {"\nfunction f 2\n-\n", "2: function 'f' declares 2 blocks but has 1"},
      {"function f 1\nfunction g 1\n-", "1: function 'f' declares 1 block but has 0"},
      {"function f 1\n-\n-",
       "3: expected 'function NAME BLOCKS [ENTRY_COUNT]', found '-'; the function on line 1 is "
       "complete with 1 block"},
      {"function f 1\n- 0:1", "2: unexpected '0:1' after '-'"},
      {"function f 1\n0",
       "2: expected an edge, TARGET:WEIGHT, or '-' for a block without successors, found '0'"},
      {"function f 1\n1:1", "2: the edge target is '1', expected a block number from 0 to 0"},
      {"function f 1\n:1", "2: the edge target is missing"},
      {"function f 1\n0:", "2: the edge weight is missing"},
      {"function f 1\n0:0.5", "2: the edge weight is '0.5'"},
      {"function f 1\n0:-1", "2: the edge weight is '-1'"},
      {"function f 1\n0:18446744073709551616", "2: the edge weight is '18446744073709551616'"},
      {"function f 1\n0:1:1", "2: '0:1:1' is valid only between a 'version 2' line and its 'end'"},
      {"function f 1\ncount=1 -", "2: 'count=1' is valid only between"},
      {"function f 1\nname=a -", "2: 'name=a' is valid only between"},
      {"function f 0 hash=0000000000000000", "1: 'hash=0000000000000000' is valid only between"},
      {"function f 0\nend", "2: 'end' has no 'version 2' line before it"},
      {"version 3", "1: the format version is '3', expected 2"},
      {"\x1B[2J", R"(1: expected 'function NAME BLOCKS [ENTRY_COUNT]', found '\x1B[2J')"},
  };
  for (const auto& [text, message] : cases) {
    CHECK(rewrite_text(text).substr(0, std::string_view(message).size()) == message);
  }
}

TEST_CASE("errors in version 2 give the line, the field and the value") {
  const std::pair<const char*, const char*> cases[] = {
      {"function f 0 hash=12\n", "2: the CFG hash is '12', expected 16 hexadecimal digits"},
      {"function f 0 hash=0x00000000000000\n", "2: the CFG hash is '0x00000000000000'"},
      {"function f 0 hash=0000000000000000 5\n", "2: unexpected '5' after the CFG hash"},
      {"function f 2\n-\n", "2: function 'f' declares 2 blocks but has 1"},
      {"function f 1\ncount=1 count=1 -\n", "3: the block count is given twice"},
      {"function f 1\nname=a name=b -\n", "3: the block name is given twice"},
      {"function f 1\nname= -\n", "3: the block name is missing"},
      {"function f 1\ncount=-1 -\n", "3: the block count is '-1'"},
      {"function f 1\ncount=1\n",
       "3: expected an edge, TARGET:WEIGHT[:COUNT], or '-' for a block without successors, found "
       "the end of the line"},
      {"function f 1\n0:1 count=1\n",
       "3: expected an edge, TARGET:WEIGHT[:COUNT], found 'count=1'"},
      {"function f 1\nname=loop body -\n",
       "3: expected an edge, TARGET:WEIGHT[:COUNT], or '-' for a block without successors, found "
       "'body'; a space in a block name must be written as %20"},
      {"function f 1\n0:1:\n", "3: the edge count is missing"},
      {"function f 1\n0:1:2:3\n", "3: the edge count is '2:3'"},
      {"function f 0\nversion 2\n", "3: the text is truncated: 'version 2' on line 1 has no 'end'"},
      {"function f 2\n-\nversion 2\n", "4: the text is truncated"},
  };
  for (const auto& [text, message] : cases) {
    CHECK(rewrite_text(make_version_2(text)).substr(0, std::string_view(message).size()) ==
          message);
  }
}

TEST_CASE("UTF-16 and UTF-32 are rejected as not UTF-8, with or without a byte order mark") {
  for (const std::string& text : {"# comment\nfunction f 1\n-\n"s, "version 2\nend\n"s}) {
    for (const std::string& padding : {"\0"s, "\0\0\0"s}) {
      std::string little_endian;
      std::string big_endian;
      for (const char character : text) {
        little_endian += character + padding;
        big_endian += padding + character;
      }
      for (const std::string& encoded :
           {little_endian, big_endian, "\xFF\xFE" + padding.substr(1) + little_endian,
            padding.substr(1) + "\xFE\xFF" + big_endian}) {
        CHECK(rewrite_text(encoded).contains(": the text is not UTF-8"));
      }
    }
  }
}

TEST_CASE("a written text that is truncated anywhere is rejected") {
  const std::string text =
      rewrite_text(read_seed("valid_version_2.cfg") + read_seed("valid_version_1.cfg"));
  const std::size_t version_size = "version 2"s.size();
  for (std::size_t size = 1; size + 1 < text.size(); ++size) {
    const std::string prefix = text.substr(0, size);
    INFO(prefix);
    const TextFile file = read_text(prefix);
    REQUIRE(file.error);
    if (size >= version_size) CHECK(file.error->cause.starts_with("the text is truncated"));
  }
}

TEST_CASE("TextReader returns complete functions until the first error") {
  const std::string text = "version 2\nfunction f 1\n-\nfunction g 2\n1:1\n1:9";
  TextReader reader(text);
  CHECK(reader.read_function().value().name == "f");
  CHECK(!reader.get_error());
  CHECK(!reader.read_function());
  CHECK(!reader.read_function());
  CHECK(reader.get_error().value().line == 6);
  static_assert(!std::is_constructible_v<TextReader, std::string>);
}

TEST_CASE("the graphs of TextReader need memory for one function at a time") {
  const auto measure_peak = [](int function_count) {
    std::string text;
    for (int i = 0; i < function_count; ++i) text += "function f 1\n-\n";
    CountingResource memory;
    TextReader reader(text, Allocator(memory));
    while (reader.read_function()) --function_count;
    CHECK(function_count == 0);
    return memory.peak;
  };
  CHECK(measure_peak(1) > 0);
  CHECK(measure_peak(1000) == measure_peak(1));
}

TEST_CASE("the block count in a header allocates nothing") {
  CountingResource memory;
  CHECK(read_text(read_seed("invalid_block_count.cfg"), Allocator(memory)).error);
  CHECK(memory.peak == 0);
}

TEST_CASE("any bytes are a valid function or block name") {
  for (const std::string& name : {""s, "%"s, "#f"s, "a b\tc"s, "f 1\n-\nend"s, "100%25"s, "\0\xFF"s,
                                  "na\xC3\xAFve"s, "function"s, "end"s, "count=1"s, "1:1"s}) {
    const NumberedFunction host(Cfg(1));
    host[0]->name = name;
    const TextFile file = read_text(write_text(host, name));
    REQUIRE(file.functions.size() == 1);
    const TextFunction& function = file.functions[0];
    CHECK(function.name == name);
    CHECK(function.get_block_name(function.graph.entry()) == name);
  }
  // Printable UTF-8 is copied. U+200F and invalid bytes are escaped.
  CHECK(write_text(Graph(), "\xC3\xAF\xE2\x80\x8F\xC3") ==
        make_version_2("function \xC3\xAF%E2%80%8F%C3 0\n"));
}

TEST_CASE("every host writes the same text, which is read back unchanged") {
  shapes::Random random(60);
  for (int i = 0; i < 50; ++i) {
    const Cfg cfg = shapes::make_random_cfg(1 + random.below(40), random);
    const std::string text = write_text(to_graph(cfg), "f");
    CHECK(write_text(NumberedFunction(cfg, 3), "f") == text);
    CHECK(write_text(UnnumberedFunction(cfg), "f") == text);
    CHECK(rewrite_text(text) == text);
  }
}

TEST_CASE("names and counts follow their blocks when the writer renumbers them") {
  TextFile file = read_text(make_version_2("function f 2\nname=a count=3 1:1:3\nname=b -\n"));
  Graph& graph = file.functions.at(0).graph;
  const auto new_entry = graph.add_block();
  graph.add_edge(new_entry, graph.block(0), 5);
  graph.set_entry(new_entry);
  CHECK(text_properties::write_file(file) ==
        make_version_2("function f 3\n1:5\nname=a count=3 2:1:3\nname=b -\n"));
}

TEST_CASE("TextWriter writes in pieces, and a failure leaves its text unchanged") {
  TextWriter writer;
  writer.add_function(Graph(), "f", Count(7));
  std::string text = writer.take_text();
  const NumberedFunction malformed({{{0, 1}}});
  malformed[0]->successors[0] = nullptr;
  CHECK_MISUSE(writer.add_function(malformed, "g"), "TextWriter::add_function: invalid `graph`");
  writer.add_function(Graph(), "h");
  text += std::move(writer).finish();
  CHECK(text == make_version_2("function f 0 7\nfunction h 0\n"));
}

TEST_CASE("the fuzzer's seeds, and random mutations of them, have the reader's properties") {
  const std::string alphabet = "0129:- \n#%f=";
  int seed_count = 0;
  int accepted_mutation_count = 0;
  for (const auto& seed : std::filesystem::directory_iterator(get_seed_directory())) {
    const std::string name = seed.path().filename();
    const std::string text = read_file(seed.path());
    INFO(name);
    REQUIRE(check_text(text) == name.starts_with("valid_"));
    ++seed_count;
    shapes::Random random(61);
    for (int i = 0; i < 300; ++i) {
      std::string mutated = text;
      for (int edit = 0; edit <= i % 3; ++edit) {
        mutated[random.below(mutated.size())] = alphabet[random.below(alphabet.size())];
      }
      const auto accepted = check_text(mutated);
      REQUIRE_MESSAGE(accepted.has_value(), mutated, "\n", accepted.error_or(""));
      accepted_mutation_count += *accepted ? 1 : 0;
    }
  }
  CHECK(seed_count >= 8);
  CHECK(accepted_mutation_count >= 100);
}

}  // namespace
}  // namespace text_format_test
