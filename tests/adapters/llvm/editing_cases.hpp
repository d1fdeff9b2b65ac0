// A profile while a pass edits the IR.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "ir.hpp"

/// Puts a new block on the edge from `entry` to `loop`.
inline llvm::BasicBlock* add_preheader(const Ir& ir) {
  auto* const block = llvm::BasicBlock::Create(ir.module->getContext(), "new", &ir.function());
  llvm::IRBuilder<>(block).CreateBr(ir["loop"]);
  ir["entry"]->getTerminator()->setSuccessor(0, block);
  return block;
}

TEST_CASE("a block without a terminator is an exit") {
  Ir ir(ten_trips);
  ir["done"]->back().eraseFromParent();
  CHECK(ir.get_frequency("done") == 1);
  llvm::IRBuilder<>(ir["done"]).CreateCall(ir.module->getFunction("g"));
  CHECK(ir.get_frequency("done") == 1);
  ir["loop"]->back().eraseFromParent();
  CHECK(ir.get_frequency("loop") == 1);
  CHECK(ir.get_frequency("done") == 0);
  CHECK(write_weights(ir.function(), ir["loop"], {}));
}

TEST_CASE("new, detached and foreign blocks are unknown") {
  Ir ir(ten_trips);
  const Ir other(ten_trips);
  const auto profile = propagate(ir.function());
  CHECK(!profile.find(nullptr));
  CHECK(!profile.find(other["loop"]));
  CHECK_MISUSE(profile.frequency(other["loop"]), "the block is not in it");
  CHECK(!verify(other.function(), profile).ok());
  CHECK_MISUSE(profile.frequency(add_preheader(ir)), "does not know block new");

  llvm::BasicBlock* const done = ir["done"];
  done->removeFromParent();
  CHECK(!profile.find(done));
  CHECK_MISUSE(propagate(ir.function()),
               "block loop has a successor, at index 1, that is not in the graph");
  CHECK(verify(ir.function(), profile).findings()[0].problem == Problem::malformed_graph);
  done->insertInto(&ir.function());

  for (llvm::BasicBlock* const outside : {other["done"], static_cast<llvm::BasicBlock*>(nullptr)}) {
    ir["loop"]->getTerminator()->setSuccessor(1, outside);
    CHECK_MISUSE(propagate(ir.function()),
                 "block loop has a successor, at index 1, that is not in the graph");
  }
  ir["loop"]->getTerminator()->setSuccessor(1, done);
}

TEST_CASE("predecessors are the edges within the function") {
  Ir ir(make_switch("none"));
  llvm::BlockAddress::get(ir["a"]);
  const llvm::unique_value uninserted(llvm::BranchInst::Create(ir["a"]));
  const std::unique_ptr<llvm::BasicBlock> detached(llvm::BasicBlock::Create(ir.context));
  llvm::IRBuilder<>(detached.get()).CreateBr(ir["a"]);
  const auto sources = GraphTraits<llvm::Function>::predecessors(ir.function(), ir["a"]);
  CHECK(std::vector<const llvm::BasicBlock*>(sources.begin(), sources.end()) ==
        std::vector<const llvm::BasicBlock*>(2, ir["entry"]));
}

TEST_CASE("a deleted block is reported, and its replacement is unknown") {
  Ir ir(ten_trips);
  llvm::BasicBlock* const erased = add_preheader(ir);
  auto profile = propagate(ir.function());
  ir["entry"]->getTerminator()->setSuccessor(0, ir["loop"]);
  const auto replace = [&] { return llvm::BasicBlock::Create(ir.context, "", &ir.function()); };

  SUBCASE("without erasing it from the profile") {
    erased->eraseFromParent();
    const auto report = verify(ir.function(), profile);
    REQUIRE(report.findings().size() == 1);
    CHECK(report.findings()[0].problem == Problem::erased_block);
    // LLVM 19 has nothing but the address to tell the two apart.
    if (LLVM_VERSION_MAJOR >= 20) CHECK(!profile.find(replace()));
  }
  SUBCASE("after erase") {
    erase(profile, erased);
    erased->eraseFromParent();
    CHECK(verify(ir.function(), profile).ok());
    CHECK(!profile.find(replace()));
  }
  CHECK(ir.get_frequency("loop") == 10);
}

#if LLVM_VERSION_MAJOR >= 20
TEST_CASE("a new block at an old address is unknown") {
  Ir ir(ten_trips);
  const auto profile = propagate(ir.function());
  llvm::BasicBlock* const done = ir["done"];
  done->removeFromParent();
  done->insertInto(&ir.function());
  CHECK(!profile.find(done));
}

TEST_CASE("renumbering is noticed, or followed") {
  Ir ir(ten_trips);
  ir["loop"]->moveAfter(ir["done"]);
  auto profile = propagate(ir.function());
  const Renumbering<llvm::Function> renumbering(ir.function(), profile);
  ir.function().renumberBlocks();
  CHECK_MISUSE(profile.frequency(ir["done"]), "renumbered");
  CHECK(verify(ir.function(), profile).findings()[0].problem == Problem::renumbered);
  renumbering.commit(profile);
  CHECK(profile.frequency(ir["loop"]).to_double() == 10);
  CHECK(verify(ir.function(), profile).ok());
}
#endif

TEST_CASE("rules keep a profile through real edits") {
  Ir ir(R"(
    entry: br i1 %c, label %known, label %other, !prof !{!"branch_weights", i32 1, i32 3}
    known: br label %test
    other: br label %test
    test: br i1 %c, label %yes, label %no, !prof !{!"branch_weights", i32 5, i32 3}
    yes: br i1 %c, label %no, label %done
    no: br label %done
    done: ret void)");
  llvm::Function& function = ir.function();
  auto profile = propagate(function);
  FlowCheck<llvm::Function> flow(profile);
  const auto store = [&](auto block, auto weights) { write_weights(function, block, weights); };

  // Of the 5/8 that go from `test` to `yes`, 2/8 come from `known`.
  auto threading = plan_thread_jump(function, profile, ir["test"], {ir["known"]}, 0);
  auto* const copy = llvm::BasicBlock::Create(ir.context, "copy", &function);
  llvm::IRBuilder<>(copy).CreateBr(ir["yes"]);
  ir["known"]->getTerminator()->setSuccessor(0, copy);
  flow.add_copy(copy, ir["test"]);
  CHECK(!flow.compare(function).ok());
  CHECK(threading.commit(profile, {copy}, store).exact());
  CHECK(profile.frequency(copy).to_double() == 0.25);
  CHECK(profile.edge_probability(function, ir["test"], 0) == 50_percent);

  auto splitting = plan_split_block(function, profile, ir["yes"]);
  llvm::BasicBlock* const rest = ir["yes"]->splitBasicBlock(ir["yes"]->begin(), "rest");
  CHECK(splitting.commit(profile, {rest}, store).exact());
  CHECK(ir.print_prof("rest") == "none");

  auto merging = plan_merge_blocks(function, profile, ir["known"], copy);
  REQUIRE(llvm::MergeBlockIntoPredecessor(copy));
  CHECK(merging.commit(profile, {}, store).exact());
  flow.exempt(ir["test"]);

  CHECK(ir.is_valid());
  CHECK(std::string(verify(function, profile).text()).empty());
  CHECK(flow.compare(function).ok());

  llvm::cast<llvm::BranchInst>(ir["entry"]->getTerminator())->swapSuccessors();
  CHECK(verify(function, profile).ok());
  write_weights(function, ir["test"], {1, 9});
  CHECK(llvm::StringRef(verify(function, profile).text()).contains("of block test changed"));
}
