#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "swapsweep/base/catalog.hpp"
#include "swapsweep/base/random.hpp"
#include "swapsweep/tree/utility.hpp"

namespace swapsweep {

/// Chooses the utilities of one run. It must keep |<x, u>| ≤ 1 for every strategy x, and do the same
/// whenever it is made from the same context and shown the same plays: a run is played more than once.
class Adversary {
 public:
  virtual ~Adversary() = default;

  /// Rounds come in order, from 0. `utility` holds the last round's, or zeros at first.
  /// `mean` is the mean of this round's play if the adversary is adaptive, and zeros otherwise.
  virtual void choose(std::int64_t round, const Plan& mean, Utility& utility) = 0;
};

/// The point of the grid at which an adversary plays.
struct Stage {
  const Spec& spec;
  std::string_view problem;
  int d, n;
  std::int64_t rounds;
};

struct AdversaryContext : Stage {
  const Tree& tree;
  RandomStream random;  ///< It depends on the seed alone, so that all learners meet the same draws.
};

struct AdversaryEntry {
  About about;
  std::function<std::unique_ptr<Adversary>(const AdversaryContext&)> make;
  /// Throws an `InputError` at a stage where the adversary cannot play.
  std::function<UtilityProfile(const Stage&, const Shape&)> profile = [](const Stage& stage,
                                                                         const Shape& shape) {
    return UtilityProfile{{shape.slots, static_cast<double>(stage.rounds)}};
  };
  bool adaptive = true;
  bool uses_depth = true;
  bool trusted = false;  ///< its utilities need no checking
};

using Adversaries = Catalog<AdversaryEntry>;

Adversaries builtin_adversaries();

}  // namespace swapsweep
