// Copies a function, which LLVM's C API cannot.

#include <llvm/Transforms/Utils/Cloning.h>

extern "C" llvm::Function *scoria_clone_function(llvm::Function *function) {
  llvm::ValueToValueMapTy copies;
  return llvm::CloneFunction(function, copies);
}
