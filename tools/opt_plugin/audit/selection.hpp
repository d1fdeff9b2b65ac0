// Which passes the user has named. Instrumentation knows a pass only by its C++ class.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/WithColor.h>

#include <string>
#include <vector>

namespace opt_plugin {

/// Whether the pass only runs others.
inline bool is_container(llvm::StringRef pass_class) {
  static const std::vector<llvm::StringRef> containers = {
      "PassManager", "PassAdaptor", "DevirtSCCRepeatedPass", "ModuleInlinerWrapperPass"};
  return llvm::isSpecialPass(pass_class, containers);
}

class Selection {
 public:
  /// Ends the program if a name is not a pass. The pipeline parser decides, so aliases, parameters
  /// and the passes of other plugins all work.
  Selection(llvm::PassBuilder& builder, const std::vector<std::string>& names)
      : callbacks_(*builder.getPassInstrumentationCallbacks()) {
    for (const std::string& name : names) {
      if (name == "all") {
        all_ = true;
      } else {
        requests_.push_back({name, get_pass_classes(builder, name)});
      }
    }
  }

  /// The name to report a pass by as it starts; empty if it is not to be audited.
  llvm::StringRef start(llvm::StringRef pass_class) {
    const auto [entry, is_new] = names_.try_emplace(pass_class);
    if (is_new) entry->second = choose_name(pass_class);
    return entry->second;
  }

  bool is_all() const { return all_; }

  /// Silence about such a pass would look like a clean result.
  void warn_about_unused_passes() const {
    for (const Request& request : requests_) {
      if (request.ran) continue;
      llvm::WithColor::warning() << "-blockfreq-audit: '" << request.name << "' never ran\n";
    }
  }

 private:
  struct Request {
    std::string name;
    std::vector<std::string> classes;
    bool ran = false;
  };

  static std::vector<std::string> get_pass_classes(llvm::PassBuilder& builder,
                                                   llvm::StringRef name) {
    llvm::ModulePassManager passes;
    if (llvm::Error error = builder.parsePassPipeline(passes, name)) {
      llvm::reportFatalUsageError("-blockfreq-audit: " + llvm::Twine(toString(std::move(error))));
    }
    std::vector<std::string> classes;
    passes.printPipeline(llvm::nulls(), [&](llvm::StringRef pass_class) {
      classes.push_back(pass_class.str());
      return pass_class;
    });
    return classes;
  }

  std::string choose_name(llvm::StringRef pass_class) {
    llvm::StringRef name = callbacks_.getPassNameForClassName(pass_class);
    bool is_selected = all_;
    for (Request& request : requests_) {
      if (!llvm::is_contained(request.classes, pass_class)) continue;
      is_selected = request.ran = true;
      if (name.empty() && request.classes.size() == 1) name = request.name;
    }
    return is_selected ? (name.empty() ? pass_class : name).str() : "";
  }

  llvm::PassInstrumentationCallbacks& callbacks_;
  bool all_ = false;
  std::vector<Request> requests_;
  llvm::StringMap<std::string> names_;
};

}  // namespace opt_plugin
