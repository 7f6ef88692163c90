// Runs clang, which has no C API for making IR.

#include "wrap.h"
#include <clang/AST/Attr.h>
#include <clang/Basic/DiagnosticOptions.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/VirtualFileSystem.h>

using namespace llvm;

void amend_inline_ptx(clang::Preprocessor &source, clang::Token &token, std::optional<int> &depth);

// A file that exists only in memory. A null byte follows its contents.
struct VirtualFile {
  const char *path;
  const char *bytes;
  size_t size;
};

struct Listener {
  void *state;
  void (*log)(void *state, const char *text, size_t size);
  void (*file)(void *state, const char *path, const char *bytes, size_t size);
  // A path that leads to a folder, or to nothing.
  void (*no_file)(void *state, const char *path, bool is_folder);
};

// `Mode` and `Progress` are described in `shim.rs`.
struct Mode {
  bool is_object;
  bool generic_arrays;
};

struct Progress {
  size_t tokens_before_error;
  size_t errors;
};

namespace {

thread_local Mode mode;

// Reports what clang takes from the disk. It reads each file once, so clang sees the bytes that were reported.
class RecordingDisk : public vfs::ProxyFileSystem {
  Listener listener;

public:
  explicit RecordingDisk(Listener listener) : ProxyFileSystem(vfs::getRealFileSystem()), listener(listener) {}

  ErrorOr<vfs::Status> status(const Twine &path) override {
    auto found = ProxyFileSystem::status(path);
    if (!found || found->isDirectory())
      listener.no_file(listener.state, path.str().c_str(), bool(found));
    return found;
  }

  // An overlay uses this without checking it, and the working directory may have been deleted.
  ErrorOr<std::string> getCurrentWorkingDirectory() const override {
    auto folder = ProxyFileSystem::getCurrentWorkingDirectory();
    return folder ? *folder : "/<deleted>";
  }

  ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine &path) override {
    auto found = status(path);
    if (!found)
      return found.getError();
    if (!found->isRegularFile())
      return make_error_code(found->isDirectory() ? std::errc::is_a_directory : std::errc::not_supported);
    auto buffer = getUnderlyingFS().getBufferForFile(path, -1, true, true);
    if (!buffer)
      return buffer.getError();
    listener.file(listener.state, path.str().c_str(), (*buffer)->getBufferStart(), (*buffer)->getBufferSize());
    return std::make_unique<Snapshot>(*found, std::move(*buffer));
  }

private:
  class Snapshot : public vfs::File {
    vfs::Status found;
    std::unique_ptr<MemoryBuffer> buffer;

  public:
    Snapshot(const vfs::Status &found, std::unique_ptr<MemoryBuffer> buffer)
        : found(vfs::Status::copyWithNewSize(found, buffer->getBufferSize())), buffer(std::move(buffer)) {}
    ErrorOr<vfs::Status> status() override { return found; }
    ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &name, int64_t, bool, bool) override {
      return MemoryBuffer::getMemBufferCopy(buffer->getBuffer(), name);
    }
    std::error_code close() override { return {}; }
  };
};

// clang 22 drops the initialiser of `event_t e[2] = {0, 0}` without a diagnostic, then crashes on it. It has no hook
// for local declarations, so this looks after each `};` or `},`, and initialises such an array again with casts.
class EventArrays {
public:
  void watch(clang::CompilerInstance &clang, const clang::Token &token) {
    if (earlier[0] == clang::tok::r_brace && (earlier[1] == clang::tok::semi || earlier[1] == clang::tok::comma))
      repair(clang.getSema());
    earlier[0] = std::exchange(earlier[1], token.getKind());
  }

private:
  clang::tok::TokenKind earlier[2] = {};

  static void repair(clang::Sema &sema) {
    if (!sema.CurContext->isFunctionOrMethod() || sema.getDiagnostics().hasErrorOccurred())
      return;
    for (clang::Decl *declaration : sema.getCurScope()->decls()) {
      auto *array = dyn_cast<clang::VarDecl>(declaration);
      auto *dropped = array ? dyn_cast_or_null<clang::RecoveryExpr>(array->getInit()) : nullptr;
      if (dropped && sema.Context.getBaseElementType(array->getType())->isEventT()) {
        array->setInit(nullptr);
        sema.AddInitializerToDecl(array, cast_zeros(sema, dropped->subExpressions().front()), false);
      }
    }
  }

  static clang::Expr *cast_zeros(clang::Sema &sema, clang::Expr *value) {
    if (auto *list = dyn_cast<clang::InitListExpr>(value)) {
      SmallVector<clang::Expr *> items;
      for (clang::Expr *item : list->inits())
        items.push_back(cast_zeros(sema, item));
      return sema.ActOnInitList(list->getLBraceLoc(), items, list->getRBraceLoc()).get();
    }
    if (!value->getType()->isIntegerType())
      return value;
    return sema.ImpCastExprToType(value, sema.Context.OCLEventTy, clang::CK_ZeroToOCLOpaqueType).get();
  }
};

// Amends each function's declaration before code is made for it.
class Functions : public clang::ASTConsumer {
public:
  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl *declaration : group)
      if (auto *function = dyn_cast<clang::FunctionDecl>(declaration)) {
        // With a built-in's signature it inherits that one's promise to have no effects.
        if (function->getFirstDecl()->isImplicit())
          function->dropAttrs<clang::ConstAttr, clang::PureAttr>();
        if (function->doesThisDeclarationHaveABody() && function->isInlined() && function->isExternallyVisible())
          keep_body(*function);
      }
    return true;
  }

private:
  // C's `inline` alone defines nothing, and clang drops such a body where it would not inline it. A weak definition
  // stays, and several objects may have it.
  static void keep_body(clang::FunctionDecl &function) {
    clang::ASTContext &context = function.getASTContext();
    if (context.getLangOpts().CPlusPlus)
      return;
    function.addAttr(clang::WeakAttr::CreateImplicit(context));
    if (mode.is_object || function.hasAttr<clang::DeviceKernelAttr>())
      function.addAttr(clang::UsedAttr::CreateImplicit(context));
  }
};

class Emit : public clang::EmitLLVMOnlyAction {
public:
  using EmitLLVMOnlyAction::EmitLLVMOnlyAction;

  // The prelude's are not counted, since it is longer in some languages.
  size_t tokens_before_error = 0;

private:
  EventArrays event_arrays;
  std::optional<int> assembly_depth;

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &clang, StringRef file) override {
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(std::make_unique<Functions>());
    consumers.push_back(EmitLLVMOnlyAction::CreateASTConsumer(clang, file));
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

  void count(clang::CompilerInstance &clang, const clang::Token &token) {
    bool has_started = tokens_before_error || !clang.getSourceManager().isInSystemHeader(token.getLocation());
    tokens_before_error += has_started && !clang.getDiagnostics().hasErrorOccurred();
  }

  void ExecuteAction() override {
    clang::CompilerInstance &clang = getCompilerInstance();
    // Without pipes the name is the program's to use, as it is in OpenCL C 1.2.
    clang::IdentifierInfo *pipe = clang.getPreprocessor().getIdentifierInfo("pipe");
    if (!clang.getLangOpts().OpenCLPipes && pipe->getTokenID() != clang::tok::identifier)
      pipe->revertTokenIDToIdentifier();
    clang.getPreprocessor().setTokenWatcher([&](const clang::Token &token) {
      count(clang, token);
      event_arrays.watch(clang, token);
      // This is the token that the parser gets, not a copy.
      amend_inline_ptx(clang.getPreprocessor(), const_cast<clang::Token &>(token), assembly_depth);
    });
    EmitLLVMOnlyAction::ExecuteAction();
  }
};

} // namespace

// clang takes an array parameter with no address space for a private one, even where such a pointer is generic.
WRAP("_ZN5clang4Sema20ActOnParamDeclaratorEPNS_5ScopeERNS_10DeclaratorENS_14SourceLocationE", clang::Decl *, parameter,
     clang::Sema &sema, clang::Scope *scope, clang::Declarator &declarator, clang::SourceLocation explicit_this) {
  clang::Decl *declared = original_parameter(sema, scope, declarator, explicit_this);
  auto *parameter = dyn_cast_or_null<clang::ParmVarDecl>(declared);
  if (!mode.generic_arrays || !parameter || !parameter->getTypeSourceInfo())
    return declared;
  clang::ASTContext &types = sema.Context;
  clang::QualType written = parameter->getTypeSourceInfo()->getType();
  if (written->isArrayType() && !types.getBaseElementType(written).hasAddressSpace()) {
    clang::QualType pointer = types.getDecayedType(types.getAddrSpaceQualType(written, clang::LangAS::opencl_generic));
    parameter->setType(types.getAddrSpaceQualType(pointer, clang::LangAS::opencl_private));
  }
  return declared;
}

extern "C" Module *scoria_run_clang(LLVMContext *context, const char *const *arguments, size_t argument_count,
                                    const VirtualFile *files, size_t file_count, Listener listener, Mode wanted,
                                    Progress *progress) {
  mode = wanted;
  auto memory = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  auto overlay = makeIntrusiveRefCnt<vfs::OverlayFileSystem>(makeIntrusiveRefCnt<RecordingDisk>(listener));
  overlay->pushOverlay(memory);
  for (const VirtualFile &file : ArrayRef(files, file_count))
    memory->addFile(file.path, 0, MemoryBuffer::getMemBuffer(StringRef(file.bytes, file.size), file.path));

  std::string log;
  raw_string_ostream stream(log);
  // Never freed: the process ends after one program.
  auto *clang = new clang::CompilerInstance;
  clang::DiagnosticOptions plain;
  clang::TextDiagnosticPrinter printer(stream, plain);
  clang::DiagnosticsEngine parsing(clang::DiagnosticIDs::create(), plain, &printer, false);
  std::unique_ptr<Module> module;
  if (clang::CompilerInvocation::CreateFromArgs(clang->getInvocation(), {arguments, argument_count}, parsing)) {
    // Programs that ask for fast maths still pass infinities and test for NaNs, and a GPU gains nothing by ruling them out.
    clang->getLangOpts().NoHonorInfs = clang->getLangOpts().NoHonorNaNs = false;
    clang->setVirtualFileSystem(overlay);
    clang->createDiagnostics(new clang::TextDiagnosticPrinter(stream, clang->getDiagnosticOpts()));
    clang->setVerboseOutputStream(stream);
    auto *action = new Emit(context);
    if (clang->ExecuteAction(*action))
      module = action->takeModule();
    *progress = {action->tokens_before_error, clang->getDiagnostics().getClient()->getNumErrors()};
  }
  listener.log(listener.state, log.data(), log.size());
  return module.release();
}
