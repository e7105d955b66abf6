#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "swapsweep/base/buffer.hpp"
#include "swapsweep/tree/tree.hpp"

namespace swapsweep {

/// A float for each sequence of a tree, zero at first. Write only to slots that the tree names.
class SequenceVector {
 public:
  explicit SequenceVector(const Tree& tree) : values_(tree.slots()) {}

  float& operator[](Sequence s) { return values_[s]; }
  const float& operator[](Sequence s) const { return values_[s]; }
  float* data() { return values_.data(); }
  [[nodiscard]] const float* data() const { return values_.data(); }
  [[nodiscard]] int size() const { return static_cast<int>(values_.size()); }

  /// From and to the order of sequence numbers, which files and other programs use.
  void read_numbered(const Tree& tree, const float* numbered);
  void write_numbered(const Tree& tree, float* numbered) const;

 private:
  Buffer<float> values_;
};

/// The probability of each sequence's last action. Choices at different points are independent.
class Policy : public SequenceVector {
 public:
  /// The uniform policy.
  explicit Policy(const Tree& tree) : SequenceVector(tree) { make_uniform(tree); }
  /// The pure policy that takes every first action.
  static Policy first_actions(const Tree& tree);

  void make_uniform(const Tree& tree);
};

/// True only if the policy gives the slab's parent no probability.
inline bool never_enters(const float* policy, const Slab& slab) {
  return slab.parent > kEmptySequence && policy[slab.parent] == 0;
}

/// The probability that each sequence is played: a point of the sequence-form polytope.
class Plan : public SequenceVector {
 public:
  using SequenceVector::SequenceVector;
};

/// What each sequence earns in one round.
class Utility : public SequenceVector {
 public:
  explicit Utility(const Tree& tree)
      : SequenceVector(tree), slabs_(tree.slabs().size()), changed_(ceil_div(slabs_, kWordBits)) {
    mark_all(true);
  }

  /// Whether the slab may differ from the round before. It may, unless the adversary says otherwise.
  [[nodiscard]] bool changed(std::size_t slab) const {
    return (changed_[slab / kWordBits] >> slab % kWordBits & 1) != 0;
  }
  template <class Visit>
  void for_each_changed(Visit visit) const {
    for (std::size_t word = 0; word < changed_.size(); ++word)
      for (std::uint64_t bits = changed_[word]; bits != 0; bits &= bits - 1)
        visit(word * kWordBits + std::countr_zero(bits));
  }
  void mark_all(bool changed) {
    for (std::size_t word = 0; word < changed_.size(); ++word)
      changed_[word] =
          changed ? ~std::uint64_t{0} >> (kWordBits - std::min(kWordBits, slabs_ - word * kWordBits)) : 0;
  }
  void mark_changed(std::size_t slab) { changed_[slab / kWordBits] |= std::uint64_t{1} << slab % kWordBits; }

 private:
  static constexpr std::size_t kWordBits = 64;
  std::size_t slabs_;
  std::vector<std::uint64_t> changed_;
};

/// One policy of a round's play.
struct Component {
  const Policy* policy;  ///< Null in a place that stands empty.
  double weight;
  bool fresh;  ///< False promises that this place of the play held the same policy a round ago.
};

/// A round's play is a mixture of policies, with weights that sum to 1. It is not their mean: swap regret
/// depends on the distribution over pure strategies. A learner's play always has the same number of places.
using Play = std::span<const Component>;

}  // namespace swapsweep
