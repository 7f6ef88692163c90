// Moves variables into registers, for `mem2reg` and `sroa`, in a function of very many blocks. For each variable, LLVM
// walks all the blocks that its stores dominate. This looks only at its accesses, and the joins that they reach.

#include "wrap.h"
#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace {

// With fewer blocks times variables, LLVM's way is as quick.
constexpr size_t LEAST_WORK = 20000;

// For each block, by its number: the joins that it leads to and does not strictly dominate.
using Frontiers = std::vector<SmallVector<BasicBlock *, 2>>;

Frontiers find_frontiers(Function &function, const DominatorTree &tree) {
  Frontiers frontiers(function.getMaxBlockNumber());
  for (BasicBlock &join : function)
    for (BasicBlock *from : predecessors(&join))
      for (DomTreeNode *node = tree[from]; node && node != tree[&join]->getIDom(); node = node->getIDom()) {
        auto &frontier = frontiers[node->getBlock()->getNumber()];
        if (!frontier.empty() && frontier.back() == &join)
          break;
        frontier.push_back(&join);
      }
  return frontiers;
}

// What one variable holds where. A phi is made only once a load is found to need it.
class Variable {
public:
  Variable(Type *type, const DominatorTree &tree) : type(type), tree(tree) {}

  // Those of one block come in their order.
  void replace_loads(ArrayRef<Instruction *> accesses, const Frontiers &frontiers) {
    SmallVector<LoadInst *> first_loads;
    for (Instruction *access : accesses) {
      if (auto *store = dyn_cast<StoreInst>(access))
        changes[store->getParent()].last_store = store;
      else if (StoreInst *earlier = changes.lookup(access->getParent()).last_store)
        access->replaceAllUsesWith(earlier->getValueOperand());
      else
        first_loads.push_back(cast<LoadInst>(access));
    }
    if (first_loads.empty())
      return;
    find_joins(frontiers);
    divide_tree();
    for (LoadInst *load : first_loads)
      load->replaceAllUsesWith(at_start(load->getParent()));
    // Filling one may add others.
    for (size_t next = 0; next < phis.size(); next++)
      for (BasicBlock *from : predecessors(phis[next]->getParent())) {
        Value *value = tree[from] ? at_end(tree[from]) : PoisonValue::get(type);
        phis[next]->addIncoming(value, from);
      }
  }

  SmallVector<PHINode *> phis;

private:
  // How a block changes what the variable holds.
  struct Change {
    StoreInst *last_store = nullptr;
    bool is_join = false;
    PHINode *phi = nullptr;
  };

  // From this number on in a walk of the dominator tree, that is the nearest changing block above, if there is one.
  using Stretch = std::pair<unsigned, BasicBlock *>;

  Type *type;
  const DominatorTree &tree;
  MapVector<BasicBlock *, Change> changes;
  SmallVector<Stretch> stretches;

  void find_joins(const Frontiers &frontiers) {
    for (size_t next = 0; next < changes.size(); next++)
      for (BasicBlock *join : frontiers[changes.begin()[next].first->getNumber()])
        changes[join].is_join = true;
  }

  void divide_tree() {
    SmallVector<std::pair<unsigned, BasicBlock *>> passings;
    for (auto &[block, change] : changes)
      passings.append({{tree[block]->getDFSNumIn(), block}, {tree[block]->getDFSNumOut(), block}});
    sort(passings, less_first());
    SmallVector<BasicBlock *> above = {nullptr};
    stretches.push_back({0, nullptr});
    for (auto [number, block] : passings) {
      if (above.back() == block)
        above.pop_back();
      else
        above.push_back(block);
      stretches.push_back({number, above.back()});
    }
  }

  Value *at_end(const DomTreeNode *node) {
    BasicBlock *block = node ? upper_bound(stretches, Stretch(node->getDFSNumIn(), nullptr), less_first())[-1].second
                             : nullptr;
    if (!block)
      return UndefValue::get(type);
    StoreInst *store = changes[block].last_store;
    return store ? store->getValueOperand() : at_start(block);
  }

  Value *at_start(BasicBlock *block) {
    if (!changes.lookup(block).is_join)
      return at_end(tree[block]->getIDom());
    PHINode *&phi = changes[block].phi;
    if (!phi)
      phi = phis.emplace_back(PHINode::Create(type, pred_size(block), "", block->begin()));
    return phi;
  }
};

// Removes the phis that choose between one value and themselves or nothing.
void remove_needless(SetVector<PHINode *> waiting, const SimplifyQuery &query) {
  const DenseSet<PHINode *> made(waiting.begin(), waiting.end());
  while (!waiting.empty()) {
    PHINode *phi = waiting.pop_back_val();
    Value *only = simplifyInstruction(phi, query);
    if (!only)
      continue;
    for (User *user : phi->users())
      if (auto *other = dyn_cast<PHINode>(user); other != phi && made.contains(other))
        waiting.insert(other);
    phi->replaceAllUsesWith(only);
    phi->eraseFromParent();
  }
}

void promote(ArrayRef<AllocaInst *> variables, Function &function, const DominatorTree &tree) {
  tree.updateDFSNumbers();
  DenseMap<const Value *, SmallVector<Instruction *, 2>> accesses;
  for (AllocaInst *variable : variables)
    accesses[variable];
  for (DomTreeNode *node : depth_first(const_cast<DomTreeNode *>(tree.getRootNode())))
    for (Instruction &instruction : *node->getBlock())
      if (Value *address = getLoadStorePointerOperand(&instruction))
        if (auto found = accesses.find(address); found != accesses.end())
          found->second.push_back(&instruction);

  Frontiers frontiers = find_frontiers(function, tree);
  SetVector<PHINode *> phis;
  for (AllocaInst *address : variables) {
    Variable variable(address->getAllocatedType(), tree);
    variable.replace_loads(accesses[address], frontiers);
    phis.insert_range(variable.phis);
    while (!address->use_empty()) {
      auto *access = cast<Instruction>(address->user_back());
      // Only a load that is out of reach still has users.
      if (!access->use_empty())
        access->replaceAllUsesWith(PoisonValue::get(access->getType()));
      access->eraseFromParent();
    }
    address->eraseFromParent();
  }
  remove_needless(std::move(phis), SimplifyQuery(function.getDataLayout(), nullptr, &tree));
}

bool is_plainly_used(const AllocaInst *variable) {
  return all_of(variable->users(), [&](const User *user) {
    return isa<LifetimeIntrinsic>(user) ||
           (isa<LoadInst, StoreInst>(user) && getLoadStoreType(user) == variable->getAllocatedType());
  });
}

} // namespace

WRAP("_ZN4llvm15PromoteMemToRegENS_8ArrayRefIPNS_10AllocaInstEEERNS_13DominatorTreeEPNS_15AssumptionCacheE", void,
     promotion, ArrayRef<AllocaInst *> variables, DominatorTree &tree, AssumptionCache *assumptions) {
  Function &function = *tree.getRoot()->getParent();
  if (variables.size() * function.getMaxBlockNumber() < LEAST_WORK)
    return original_promotion(variables, tree, assumptions);
  SmallVector<AllocaInst *> plain, others;
  for (AllocaInst *variable : variables)
    (is_plainly_used(variable) ? plain : others).push_back(variable);
  promote(plain, function, tree);
  original_promotion(others, tree, assumptions);
}
