#pragma once

#include <vector>

#include "swapsweep/tree/sign_log.hpp"
#include "swapsweep/tree/utility.hpp"

namespace swapsweep {

/// The sum of a run's utilities, in double precision. A slab is added once for all the rounds that it lasts.
class UtilityTotal {
 public:
  explicit UtilityTotal(const Tree& tree);

  void add(const Utility& utility);
  /// The mean of all rounds. Nothing may be added after it.
  const SequenceVector& mean();

 private:
  /// What a slab has yet to add: its log of signs, or if that is empty, its floats in `held_`.
  struct Pending {
    SignLog log;
    std::int64_t floats_since = 0;
  };

  void release(std::size_t i);

  const Tree& tree_;
  std::int64_t rounds_ = 0;
  std::vector<Pending> pending_;  ///< empty if the slabs are not followed singly
  SequenceVector held_;
  Buffer<double> total_;
};

}  // namespace swapsweep
