// `blockfreq-text` and `blockfreq-dot`: each function in the text format, or as a picture.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/CFG.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <blockfreq/io/dot.hpp>
#include <blockfreq/io/write_text.hpp>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "printer.hpp"

namespace opt_plugin {

/// A function whose blocks all have the names that its .ll file shows. An unnamed block cannot tell
/// its own number.
struct NamedBlockGraph {
  struct Block {
    const llvm::BasicBlock* original;
    std::string name;
    std::vector<const Block*> successors;
  };

  explicit NamedBlockGraph(const llvm::Function& function) {
    for (const auto& [block, name] : llvm::zip(function, get_block_spellings(function))) {
      blocks.push_back({&block, block.hasName() ? block.getName().str() : name, {}});
    }
    llvm::DenseMap<const llvm::BasicBlock*, const Block*> copies;
    for (const Block& block : blocks) copies[block.original] = &block;
    for (Block& block : blocks) {
      for (const llvm::BasicBlock* target : llvm::successors(block.original)) {
        block.successors.push_back(copies[target]);
      }
    }
  }

  std::vector<Block> blocks;
};

}  // namespace opt_plugin

template <>
struct blockfreq::GraphTraits<opt_plugin::NamedBlockGraph> {
  using Function = opt_plugin::NamedBlockGraph;
  using Block = const Function::Block*;
  static Block entry(const Function& function) { return &function.blocks.front(); }
  static const auto& blocks(const Function& function) { return function.blocks; }
  static const auto& successors(const Function& /*function*/, Block b) { return b->successors; }
  static auto weights(const Function& /*function*/, Block b) {
    return GraphTraits<llvm::Function>::weights(*b->original->getParent(), b->original);
  }
  static bool is_exceptional(const Function& /*function*/, Block b, std::size_t successor_index) {
    return GraphTraits<llvm::Function>::is_exceptional(*b->original->getParent(), b->original,
                                                       successor_index);
  }
  static void hints(const Function& /*function*/, Block b, Hints& hints) {
    GraphTraits<llvm::Function>::hints(*b->original->getParent(), b->original, hints);
  }
  static const std::string& name(Block b) { return b->name; }
};

namespace opt_plugin {

/// Standard output, or a file for each function in a directory.
class DumpTarget {
 public:
  explicit DumpTarget(std::string directory) : directory_(std::move(directory)) {}

  void write(const llvm::Function& function, llvm::StringRef extension, llvm::StringRef text) {
    if (directory_.empty()) {
      llvm::outs() << text;
      return;
    }
    llvm::SmallString<256> path(directory_);
    llvm::sys::path::append(path, make_file_name(function, extension));
    if (const auto error = llvm::sys::fs::create_directories(directory_)) {
      llvm::reportFatalUsageError(llvm::createFileError(directory_, error));
    }
    if (llvm::Error error = llvm::writeToOutput(path, [&](llvm::raw_ostream& out) {
          out << text;
          return llvm::Error::success();
        })) {
      llvm::reportFatalUsageError(std::move(error));
    }
  }

 private:
  /// A function's name may hold any bytes, at any length. No two dumps of one run get the same
  /// file, even where the file system ignores case.
  std::string make_file_name(const llvm::Function& function, llvm::StringRef extension) {
    constexpr std::size_t max_stem_length = 100;
    std::string name = get_plain_name(function).substr(0, max_stem_length);
    for (char& c : name) {
      if (!llvm::isAlnum(c)) c = '_';
    }
    const unsigned use = ++use_counts_[llvm::StringRef(name).lower() + extension.str()];
    if (use > 1) name += "." + std::to_string(use);
    return name + extension.str();
  }

  std::string directory_;
  llvm::StringMap<unsigned> use_counts_;
};

struct TextView {
  void show(llvm::Function& function, llvm::FunctionAnalysisManager& /*analyses*/) const {
    const auto entry_count = blockfreq::read_entry_count(function);
    target->write(function, ".cfg",
                  blockfreq::write_text(function, get_plain_name(function), entry_count));
  }

  std::shared_ptr<DumpTarget> target;
};

struct DotView {
  void show(llvm::Function& function, llvm::FunctionAnalysisManager& /*analyses*/) const {
    const NamedBlockGraph named_blocks(function);
    const auto graph = blockfreq::estimate(named_blocks);
    target->write(
        function, ".dot",
        blockfreq::write_dot(graph, blockfreq::propagate(graph), get_plain_name(function)));
  }

  std::shared_ptr<DumpTarget> target;
};

}  // namespace opt_plugin
