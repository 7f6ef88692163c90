// Finds what a name means where clang would not: beside a program's own, or in a 64-bit atomic.
//
// clang looks for a built-in only where a name has no declaration, so a program's `mix` would hide every other one.

#include "wrap.h"
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Overload.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace {

enum class Origin { Program, BuiltIn };

// The functions of one origin that `callee` names, if it names nothing else.
UnresolvedSet<4> named_functions(Expr *callee, Origin origin) {
  UnresolvedSet<4> found;
  callee = callee->IgnoreParens();
  if (auto *one = dyn_cast<DeclRefExpr>(callee); one && !one->hasExplicitTemplateArgs())
    found.addDecl(one->getDecl());
  if (auto *several = dyn_cast<UnresolvedLookupExpr>(callee); several && !several->hasExplicitTemplateArgs())
    found.append(several->decls_begin(), several->decls_end());
  auto is_wanted = [&](NamedDecl *function) {
    return function->getAsFunction() && function->getIdentifier() &&
           function->isImplicit() == (origin == Origin::BuiltIn) &&
           function->getDeclContext()->getRedeclContext()->isTranslationUnit();
  };
  if (!llvm::all_of(found, is_wanted))
    found.clear();
  return found;
}

// Many drivers lack these, so a program that defines one means its own wherever that can be called.
bool is_of_extension(StringRef name) {
  return name.starts_with("bit_reverse") || name.starts_with("bitfield_") || name.starts_with("dot_") ||
         name.starts_with("sub_group_");
}

bool drops_a_fraction(const OverloadCandidate &candidate, MultiExprArg arguments) {
  for (auto [parameter, argument] : llvm::zip(candidate.Function->parameters(), arguments))
    if (argument->getType()->hasFloatingRepresentation() && parameter->getType()->hasIntegerRepresentation())
      return true;
  return false;
}

// A built-in takes the call if it fits best. What would be ambiguous in a header goes to the program's function.
bool built_ins_take_call(Sema &sema, const UnresolvedSetImpl &own, LookupResult &built_ins, MultiExprArg arguments) {
  SourceLocation place = built_ins.getNameLoc();
  OverloadCandidateSet candidates(place, OverloadCandidateSet::CSK_Normal);
  OverloadCandidateSet::iterator best;
  sema.AddFunctionCandidates(own, arguments, candidates);
  bool own_fits = candidates.BestViableFunction(sema, place, best) == OR_Success;
  if (own_fits && is_of_extension(built_ins.getLookupName().getAsIdentifierInfo()->getName()))
    return false;
  bool own_is_sensible = own_fits && !drops_a_fraction(*best, arguments);
  size_t own_count = candidates.size();

  sema.AddFunctionCandidates(built_ins.asUnresolvedSet(), arguments, candidates);
  OverloadingResult result = candidates.BestViableFunction(sema, place, best);
  if (result == OR_Success)
    return best->Function->isImplicit();
  if (result != OR_Ambiguous || own_is_sensible)
    return false;
  // Where only built-ins are left in the race, clang is to report that they tie.
  auto is_beaten = [&](const OverloadCandidate &loser) {
    return !loser.Viable || llvm::any_of(llvm::drop_begin(candidates, own_count), [&](const OverloadCandidate &other) {
      return isBetterOverloadCandidate(sema, other, loser, place, OverloadCandidateSet::CSK_Normal);
    });
  };
  return std::all_of(candidates.begin(), candidates.begin() + own_count, is_beaten);
}

// The built-ins that take the call, or else `callee`.
Expr *choose_built_ins(Sema &sema, Expr *callee, IdentifierInfo *name,
                       llvm::function_ref<bool(LookupResult &)> take_call) {
  LookupResult built_ins(sema, name, callee->getExprLoc(), Sema::LookupOrdinaryName);
  built_ins.suppressDiagnostics();
  if (name->getBuiltinID() || !sema.LookupBuiltin(built_ins) || !take_call(built_ins))
    return callee;
  ExprResult named = sema.BuildDeclarationNameExpr(CXXScopeSpec(), built_ins, false);
  return named.isUsable() ? named.get() : callee;
}

Expr *unhide_built_ins(Sema &sema, Expr *callee, MultiExprArg arguments) {
  UnresolvedSet<4> own = named_functions(callee, Origin::Program);
  if (own.empty())
    return callee;
  auto take_call = [&](LookupResult &built_ins) { return built_ins_take_call(sema, own, built_ins, arguments); };
  return choose_built_ins(sema, callee, own.begin()->getIdentifier(), take_call);
}

// OpenCL has `atomic_add` and its like on 64 bits only as `atom_add`. clang would refuse them, or work on half the bits.
Expr *widen_atomic(Sema &sema, Expr *callee, MultiExprArg arguments) {
  UnresolvedSet<4> narrow = named_functions(callee, Origin::BuiltIn);
  if (narrow.empty() || arguments.empty())
    return callee;
  StringRef operation = narrow.begin()->getName();
  const Type *target = arguments[0]->getType()->getPointeeOrArrayElementType();
  bool is_atomic = operation.consume_front("atomic_") || operation.consume_front("atom_");
  if (!is_atomic || !target->isIntegerType() || sema.Context.getTypeSize(target) != 64)
    return callee;
  if (!sema.getPreprocessor().isMacroDefined("cl_khr_int64_base_atomics")) {
    const char message[] = "a 64-bit atomic needs cl_khr_int64_base_atomics, which this device lacks";
    sema.Diag(callee->getExprLoc(), sema.getDiagnostics().getCustomDiagID(DiagnosticsEngine::Error, message));
  }
  IdentifierInfo *wide = &sema.Context.Idents.get(("atom_" + operation).str());
  return choose_built_ins(sema, callee, wide, [](LookupResult &) { return true; });
}

Expr *resolve(Sema &sema, Expr *callee, MultiExprArg arguments) {
  if (Expr::hasAnyTypeDependentArguments(arguments))
    return callee;
  return widen_atomic(sema, unhide_built_ins(sema, callee, arguments), arguments);
}

} // namespace

WRAP("_ZN5clang4Sema13ActOnCallExprEPNS_5ScopeEPNS_4ExprENS_14SourceLocationEN4llvm15MutableArrayRefIS4_EES5_S4_",
     ExprResult, call, Sema &sema, Scope *scope, Expr *callee, SourceLocation open, MultiExprArg arguments,
     SourceLocation close, Expr *configuration) {
  return original_call(sema, scope, resolve(sema, callee, arguments), open, arguments, close, configuration);
}

// A function with a built-in's parameters and another result is a new one, not a conflict.
WRAP("_ZN5clang4Sema13CheckOverloadEPNS_5ScopeEPNS_12FunctionDeclERKNS_12LookupResultERPNS_9NamedDeclEb", OverloadKind,
     overload, Sema &sema, Scope *scope, FunctionDecl *function, const LookupResult &earlier, NamedDecl *&match,
     bool using_rules) {
  OverloadKind kind = original_overload(sema, scope, function, earlier, match, using_rules);
  auto *built_in = kind == OverloadKind::Match ? dyn_cast<FunctionDecl>(match) : nullptr;
  if (!built_in || !built_in->isImplicit() || !built_in->getIdentifier() || built_in->getBuiltinID() ||
      sema.Context.hasSameUnqualifiedType(built_in->getReturnType(), function->getReturnType()))
    return kind;
  match = nullptr;
  return OverloadKind::Overload;
}

// Nor is a variable with a built-in's name.
WRAP("_ZN5clang4Sema15ActOnDeclaratorEPNS_5ScopeERNS_10DeclaratorE", Decl *, declarator, Sema &sema, Scope *scope,
     Declarator &declarator) {
  auto &language = const_cast<LangOptions &>(sema.getLangOpts());
  bool before = language.DeclareOpenCLBuiltins;
  language.DeclareOpenCLBuiltins = before && declarator.isFunctionDeclarator();
  Decl *declared = original_declarator(sema, scope, declarator);
  language.DeclareOpenCLBuiltins = before;
  return declared;
}
