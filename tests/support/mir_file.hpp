// The machine functions of a file that `llc -stop-after=PASS` wrote.
#pragma once

#include <llvm/CodeGen/MIRParser/MIRParser.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>
#include <stdexcept>
#include <string>

struct MirFile {
  explicit MirFile(const std::string& path) {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::SMDiagnostic diagnostic;
    const auto parser = llvm::createMIRParserFromFile(path, diagnostic, context);
    if (!parser) throw std::runtime_error(path + ": " + diagnostic.getMessage().str());
    module = parser->parseIRModule();
    if (!module) throw std::runtime_error(path + ": cannot read its IR");

    std::string error;
    const auto& triple = module->getTargetTriple();
    const llvm::Target* const target = llvm::TargetRegistry::lookupTarget(triple, error);
    if (target == nullptr) throw std::runtime_error(path + ": " + error);
    machine.reset(target->createTargetMachine(triple, "", "", {}, llvm::Reloc::PIC_));
#if LLVM_VERSION_MAJOR >= 20
    functions = std::make_unique<llvm::MachineModuleInfo>(machine.get());
#else
    functions = std::make_unique<llvm::MachineModuleInfo>(
        static_cast<llvm::LLVMTargetMachine*>(machine.get()));
#endif
    if (parser->parseMachineFunctions(*module, *functions)) {
      throw std::runtime_error(path + ": cannot read its machine functions");
    }
  }

  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
  std::unique_ptr<llvm::TargetMachine> machine;
  std::unique_ptr<llvm::MachineModuleInfo> functions;
};
