// Renders DOT with the program that $DOT names, and reads the text back from the SVG.
#pragma once

#include <doctest/doctest.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "support/cfg.hpp"

/// Fails on any entity that Graphviz does not write itself.
inline std::string decode_xml(const std::string& text) {
  const std::map<std::string, char> entities{{"&amp;", '&'},  {"&lt;", '<'},   {"&gt;", '>'},
                                             {"&quot;", '"'}, {"&#39;", '\''}, {"&#45;", '-'},
                                             {"&#160;", ' '}};
  std::string plain;
  for (std::size_t offset = 0; offset < text.size();) {
    const bool is_entity = text[offset] == '&';
    const std::size_t length = is_entity ? text.find(';', offset) + 1 - offset : 1;
    plain += is_entity ? entities.at(text.substr(offset, length)) : text[offset];
    offset += length;
  }
  return plain;
}

/// The lines of text in each node, edge and cluster, by its name; the caption is under "profile".
using RenderedGraph = std::map<std::string, std::vector<std::string>>;

/// A warning from Graphviz fails the test.
inline RenderedGraph render_dot(const std::string& dot) {
  const std::string path = "graph-" + std::to_string(getpid());
  std::ofstream(path, std::ios::binary) << dot;
  REQUIRE(setenv("DOT_FILE", path.c_str(), 1) == 0);
  // NOLINTNEXTLINE(bugprone-command-processor): the command is a constant
  const int status = std::system(R"("$DOT" -Tsvg -O "$DOT_FILE" 2>"$DOT_FILE.log")");
  const std::string warnings = read_file(path + ".log");
  const std::string svg = status == 0 ? read_file(path + ".svg") : "";
  for (const char* suffix : {"", ".log", ".svg"}) std::remove((path + suffix).c_str());
  INFO(dot.substr(0, 4000), warnings);
  REQUIRE(status == 0);
  REQUIRE(warnings.empty());

  RenderedGraph rendered;
  std::vector<std::string>* lines = nullptr;
  for (std::size_t offset = svg.find('<'); offset != std::string::npos;
       offset = svg.find('<', offset + 1)) {
    const bool is_title = svg.compare(offset, 7, "<title>") == 0;
    if (!is_title && svg.compare(offset, 6, "<text ") != 0) continue;
    const std::size_t start = svg.find('>', offset) + 1;
    const std::string text = decode_xml(svg.substr(start, svg.find('<', start) - start));
    if (is_title) {
      lines = &rendered[text];
    } else {
      lines->push_back(text);
    }
  }
  return rendered;
}
