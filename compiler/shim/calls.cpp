// Brings functions together: inlining and linking, without the work that LLVM's own interfaces repeat.

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace {

// Whether nothing else needs the body, and none of it has to change.
bool can_move(const Function &callee) {
  return callee.hasOneUse() && callee.hasLocalLinkage() && !callee.getSubprogram() && !callee.isVarArg() &&
         none_of(callee.args(), [](const Argument &parameter) { return parameter.hasByValAttr(); });
}

void move_body(CallBase &call, Function &callee) {
  Function &caller = *call.getFunction();
  AttributeFuncs::mergeAttributesForInlining(caller, callee);
  for (auto [parameter, argument] : zip(callee.args(), call.args()))
    parameter.replaceAllUsesWith(argument);
  BasicBlock *before = call.getParent(), *start = &callee.getEntryBlock(), *after = before->splitBasicBlock(&call);
  auto variables = caller.getEntryBlock().begin();
  for (Instruction &instruction : make_early_inc_range(*start))
    if (auto *variable = dyn_cast<AllocaInst>(&instruction); variable && variable->isStaticAlloca())
      variable->moveBefore(variables);

  PHINode *result = call.use_empty() ? nullptr : IRBuilder<>(&call).CreatePHI(call.getType(), 1);
  for (BasicBlock &block : callee)
    if (auto *end = dyn_cast<ReturnInst>(block.getTerminator())) {
      if (result)
        result->addIncoming(end->getReturnValue(), &block);
      ReplaceInstWithInst(end, BranchInst::Create(after));
    }
  caller.splice(after->getIterator(), &callee);
  before->getTerminator()->setSuccessor(0, start);
  if (result)
    call.replaceAllUsesWith(result);
  call.eraseFromParent();
}

} // namespace

// Replaces a call with its function's body, and says whether that could be done. The last call may take the body away.
extern "C" bool scoria_inline_call(CallBase *call) {
  Function *callee = call->getCalledFunction();
  // LLVM's inliner gives the call's line to code that has none.
  if (callee && callee != call->getFunction() && !call->getDebugLoc() && can_move(*callee)) {
    move_body(*call, *callee);
    return true;
  }
  InlineFunctionInfo found;
  return InlineFunction(*call, found, true).isSuccess();
}

// Links and frees each module that `next` gives, up to a null or a failure. Starting to link reads all of `module`.
extern "C" bool scoria_link_all(Module *module, void *state, Module *(*next)(void *state)) {
  Linker linker(*module);
  while (std::unique_ptr<Module> other{next(state)}) {
    other->setTargetTriple(module->getTargetTriple());
    other->setDataLayout(module->getDataLayout());
    if (linker.linkInModule(std::move(other)))
      return false;
  }
  return true;
}
