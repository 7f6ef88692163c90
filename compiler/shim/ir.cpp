// Operations on IR that LLVM's C API lacks.

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/IntegerDivision.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

namespace {

struct OpaqueToInteger : ValueMapTypeRemapper {
  DenseMap<Type *, Type *> known;

  Type *remapType(Type *type) override {
    if (type->isTargetExtTy())
      return Type::getInt64Ty(type->getContext());
    if (type->getNumContainedTypes() == 0)
      return type;
    if (Type *found = known.lookup(type))
      return found;
    SmallVector<Type *> parts;
    for (Type *part : type->subtypes())
      parts.push_back(remapType(part));
    Type *mapped = rebuild(type, parts);
    return known[type] = mapped;
  }

  static Type *rebuild(Type *type, ArrayRef<Type *> parts) {
    if (parts == type->subtypes())
      return type;
    if (auto *function = dyn_cast<FunctionType>(type))
      return FunctionType::get(parts[0], parts.drop_front(), function->isVarArg());
    if (auto *record = dyn_cast<StructType>(type))
      return StructType::get(type->getContext(), parts, record->isPacked());
    return ArrayType::get(parts[0], type->getArrayNumElements());
  }
};

} // namespace

// Replaces every target extension type (image, sampler, event, pipe, reserve id) with i64.
extern "C" void scoria_erase_opaque_types(Module *module) {
  OpaqueToInteger types;
  ValueToValueMapTy values;
  for (Function &old : make_early_inc_range(*module)) {
    auto *type = cast<FunctionType>(types.remapType(old.getFunctionType()));
    if (type == old.getFunctionType())
      continue;
    Function *fresh = Function::Create(type, old.getLinkage(), "", module);
    fresh->copyAttributesFrom(&old);
    fresh->copyMetadata(&old, 0);
    fresh->takeName(&old);
    fresh->splice(fresh->begin(), &old);
    for (auto [from, to] : zip(old.args(), fresh->args())) {
      from.mutateType(to.getType());
      from.replaceAllUsesWith(&to);
    }
    old.replaceAllUsesWith(fresh);
    old.eraseFromParent();
  }
  ValueMapper mapper(values, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges, &types);
  auto is_opaque = [&](const Value *value) { return types.remapType(value->getType()) != value->getType(); };
  for (Function &function : *module)
    for (Instruction &instruction : instructions(function))
      if (isa<AllocaInst, GetElementPtrInst, CallInst>(instruction) || is_opaque(&instruction) ||
          any_of(instruction.operand_values(), is_opaque))
        mapper.remapInstruction(instruction);
}

// In a lazily loaded module, reads the bodies that `root` can reach and drops the others. Returns whether it could.
extern "C" bool scoria_read_reachable(Function *root) {
  Module &module = *root->getParent();
  SetVector<Constant *> reached;
  auto reach_operands = [&](User &user) {
    for (Value *operand : user.operand_values())
      if (auto *constant = dyn_cast_or_null<Constant>(operand); constant && !isa<ConstantData>(constant))
        reached.insert(constant);
  };
  reached.insert(root);
  for (size_t next = 0; next < reached.size(); next++) {
    reach_operands(*reached[next]);
    if (auto *function = dyn_cast<Function>(reached[next])) {
      if (errorToBool(function->materialize()))
        return false;
      for (Instruction &instruction : instructions(function))
        reach_operands(instruction);
    }
  }
  for (Function &function : module)
    if (function.isMaterializable()) {
      function.deleteBody();
      function.setComdat(nullptr);
    }
  return !errorToBool(module.materializeAll());
}

// Turns the constant expressions that instructions use into instructions.
extern "C" void scoria_expand_constant_expressions(Function *function) {
  // Each round expands the outermost level.
  for (;;) {
    SetVector<Constant *> found;
    for (Instruction &instruction : instructions(function))
      for (Value *operand : instruction.operand_values())
        if (auto *constant = dyn_cast<Constant>(operand))
          if (isa<ConstantExpr>(constant) || (isa<ConstantAggregate>(constant) && constant->needsRelocation()) ||
              constant->containsConstantExpression())
            found.insert(constant);
    if (found.empty() || !convertUsersOfConstantsToInstructions(found.getArrayRef(), function, true, true))
      return;
  }
}

// Moves an instruction and those after it to a new block, which the old one branches to.
extern "C" BasicBlock *scoria_split_block(Instruction *first) { return first->getParent()->splitBasicBlock(first); }

// Replaces a division or remainder with a loop of shifts and subtractions.
extern "C" void scoria_expand_division(BinaryOperator *operation) {
  if (operation->getOpcode() == Instruction::UDiv || operation->getOpcode() == Instruction::SDiv)
    expandDivision(operation);
  else
    expandRemainder(operation);
}

extern "C" bool scoria_flags_always_hold(const Instruction *instruction) {
  SimplifyQuery without_flags(instruction->getDataLayout(), nullptr, nullptr, nullptr, nullptr, false);
  return programUndefinedIfPoison(instruction) ||
         (instruction->getOpcode() == Instruction::Or &&
          haveNoCommonBitsSet(instruction->getOperand(0), instruction->getOperand(1), without_flags));
}

extern "C" unsigned scoria_known_trailing_zeros(const Module *module, const Value *value) {
  return computeKnownBits(value, module->getDataLayout()).countMinTrailingZeros();
}

extern "C" bool scoria_has_one_bit_at_most(const Module *module, const Value *value) {
  return isKnownToBeAPowerOfTwo(value, module->getDataLayout(), /*OrZero=*/true);
}

// Gives the constant part of an address computation, and reports each index that varies with its scale in bytes.
extern "C" int64_t scoria_decompose_address(const Module *module, const GEPOperator *address, void *state,
                                            void (*term)(void *state, Value *index, int64_t scale)) {
  unsigned bits = module->getDataLayout().getIndexTypeSizeInBits(address->getType());
  SmallMapVector<Value *, APInt, 4> terms;
  APInt constant(bits, 0);
  address->collectOffset(module->getDataLayout(), bits, terms, constant);
  for (auto &[index, scale] : terms)
    term(state, index, scale.getSExtValue());
  return constant.getSExtValue();
}

// 64 bits of an integer or floating-point constant.
extern "C" uint64_t scoria_constant_word(const Constant *constant, unsigned index) {
  auto *number = dyn_cast<ConstantFP>(constant);
  APInt bits = number ? number->getValueAPF().bitcastToAPInt() : cast<ConstantInt>(constant)->getValue();
  return bits.getRawData()[index];
}

extern "C" const char *scoria_raw_data(const ConstantDataSequential *constant, size_t *size) {
  *size = constant->getRawDataValues().size();
  return constant->getRawDataValues().data();
}

// Replaces each instruction with a new copy, in order.
extern "C" void scoria_renew_instructions(Function *function) {
  std::vector<Instruction *> originals;
  for (Instruction &original : make_early_inc_range(instructions(function))) {
    Instruction *copy = original.clone();
    copy->insertBefore(original.getIterator());
    copy->takeName(&original);
    original.replaceAllUsesWith(copy);
    original.dropAllReferences();
    original.removeFromParent();
    originals.push_back(&original);
  }
  // Only now, so that no copy takes the place of one.
  for (Instruction *original : originals)
    original->deleteValue();
}
