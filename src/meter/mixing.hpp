#pragma once

#include <cstdint>
#include <vector>

#include "meter/panel.hpp"
#include "swapsweep/tree/vectors.hpp"

namespace swapsweep {

/// Turns the likelihoods of a block's new policies into the weights of its rounds.
class Mixing {
 public:
  /// One term of a round's weight: a place's weight times a likelihood, from the block or held over.
  struct Term {
    int source;  ///< a policy of the block, or `kBlock` plus a place
    float weight;
    bool operator==(const Term&) const = default;
  };

  /// Rounds in which only the first place differs, as is usual: slower places are summed once for them all.
  struct Phrase {
    int rounds_end, terms_end;
  };

  /// What the vector code works on.
  struct State {
    std::vector<Term> leads;  ///< the first place's term, for each round
    std::vector<Term> terms;  ///< those of the other places, for each phrase
    std::vector<Phrase> phrases;
    std::vector<int> sources;  ///< of each place's latest policy
    Buffer<float> held;        ///< [pack][place][lane]
  };

  Mixing(int places, int packs);

  /// The place now holds the block's policy number `policy`.
  void renew(std::size_t place, int policy) { state_.sources[place] = policy; }
  void add_round(Play play);
  /// Writes a pack's running sums, or returns false if all are zero. `ratios` is null if they all are.
  bool weigh(int pack, const float* ratios, float* running);
  void next_block();

 private:
  State state_;
  std::vector<std::uint8_t> holds_any_;  ///< for each pack
  std::vector<Term> others_, last_others_;
};

}  // namespace swapsweep
