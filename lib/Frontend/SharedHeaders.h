#pragma once

#include "Frontend/ReadUnit.h"
#include <map>
#include <set>

namespace warplint {

/// Files include the standard library's headers in any order and number. This
/// sorts jobs into groups, and leaves each job only those common headers that
/// all of its group include, so that one prefix can hoist them for all.
class SharedHeaders {
public:
  using Headers = std::set<std::string>;

  /// Jobs join the groups of earlier calls where they can.
  void agreeOn(llvm::MutableArrayRef<Job> Jobs);

private:
  using Words = std::vector<std::string>;
  /// The heaviest library of a job, and its flags.
  using Kind = std::tuple<LibraryWeight, Words, Words>;

  std::map<Kind, std::vector<Headers>> Agreed;
};

} // namespace warplint
