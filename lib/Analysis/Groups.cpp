#include "Analysis/Groups.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/StringSwitch.h"

using namespace clang;

namespace warplint {

Group groupOf(const Expr *Object) {
  const CXXRecordDecl *Class =
      Object ? Object->IgnoreParenImpCasts()->getType()->getAsCXXRecordDecl()
             : nullptr;
  if (!Class || !Class->getIdentifier())
    return {};
  if (Class->getName() == "thread_block")
    return {Group::Block};
  if (Class->getName() == "grid_group")
    return {Group::Grid};
  const auto *Tile = dyn_cast<ClassTemplateSpecializationDecl>(Class);
  if (!Tile || !Class->getName().contains("thread_block_tile") ||
      Tile->getTemplateArgs()[0].getKind() != TemplateArgument::Integral)
    return {};
  return {Group::Tile,
          unsigned(Tile->getTemplateArgs()[0].getAsIntegral().getZExtValue())};
}

std::optional<LaunchVariable> asGroupIndex(const Expr *E,
                                           DeviceAnalysis &Analysis) {
  const auto *Member = dyn_cast<MemberExpr>(E);
  const auto *Axis =
      Member ? dyn_cast<FieldDecl>(Member->getMemberDecl()) : nullptr;
  if (!Axis)
    return std::nullopt;
  const auto *Call = dyn_cast<CallExpr>(
      Analysis.definitionOf(Member->getBase())->IgnoreUnlessSpelledInSource());
  if (!Call || libraryNamespace(Call) != "cooperative_groups")
    return std::nullopt;
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(calleeOf(Call));
  if (!Method || Method->getParent()->getName() != "thread_block")
    return std::nullopt;
  return llvm::StringSwitch<std::optional<LaunchVariable>>(libraryCallee(Call))
      .Case("thread_index",
            LaunchVariable{LaunchVariable::ThreadIdx, Axis->getFieldIndex()})
      .Case("group_index",
            LaunchVariable{LaunchVariable::BlockIdx, Axis->getFieldIndex()})
      .Cases({"group_dim", "dim_threads"},
             LaunchVariable{LaunchVariable::BlockDim, Axis->getFieldIndex()})
      .Default(std::nullopt);
}

} // namespace warplint
