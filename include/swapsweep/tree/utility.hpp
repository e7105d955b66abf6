#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "swapsweep/base/arrays.hpp"
#include "swapsweep/tree/vectors.hpp"

namespace swapsweep {

/// What each sequence earns in one round. It is zero at first. Write only to slots that the tree names.
///
/// A fan may hold `Signs`, in a 64th of the memory. They are spelled out as floats only when someone asks
/// for floats, so even reading is for one thread at a time.
class Utility {
 public:
  explicit Utility(const Tree& tree);

  // A utility serves as a `SequenceVector`. To write to it as one is to give up all signs.
  operator SequenceVector&() { return spelled(); }
  operator const SequenceVector&() const { return spelled(); }
  float& operator[](Sequence s) { return spelled()[s]; }
  const float& operator[](Sequence s) const { return spelled()[s]; }
  float* data() { return spelled().data(); }
  [[nodiscard]] const float* data() const { return spelled().data(); }
  [[nodiscard]] int size() const { return floats_.size(); }
  void read_numbered(const Tree& tree, const float* numbered) { spelled().read_numbered(tree, numbered); }
  void write_numbered(const Tree& tree, float* numbered) const { spelled().write_numbered(tree, numbered); }

  /// The slab must be a fan. Its first actions earn the signs, and its second actions minus that.
  /// The caller fills the words of bits that it returns.
  [[nodiscard]] std::span<std::uint32_t> set_signs(std::size_t slab, float magnitude) {
    if (fans_.empty() || !fans_[slab].signs) admit_signs(slab);
    fans_[slab] = {magnitude, true, false};
    spelled_ = false;
    mark_changed(slab);
    return std::span(bits_).subspan(first_word(slab), Signs::words(slabs_[slab].points));
  }
  [[nodiscard]] bool has_signs() const { return !fans_.empty(); }
  [[nodiscard]] std::optional<Signs> signs(std::size_t slab) const {
    if (fans_.empty() || !fans_[slab].signs) return std::nullopt;
    return Signs{&bits_[first_word(slab)], fans_[slab].magnitude};
  }
  /// As `data`, but the slots of a fan with signs mean nothing.
  [[nodiscard]] const float* floats() const { return floats_.data(); }
  /// What the empty sequence earns. Unlike `[]`, it spells out no signs.
  [[nodiscard]] float constant() const { return floats()[kEmptySequence]; }
  /// To fill the slots anew: fans lose their signs, which are not spelled out.
  float* overwrite();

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
          changed ? ~std::uint64_t{0} >> (kWordBits - std::min(kWordBits, slabs_.size() - word * kWordBits))
                  : 0;
  }
  void mark_changed(std::size_t slab) { changed_[slab / kWordBits] |= std::uint64_t{1} << slab % kWordBits; }

 private:
  static constexpr std::size_t kWordBits = 64;

  struct Fan {
    float magnitude = 0;
    bool signs = false;
    mutable bool spelled = true;
  };

  [[nodiscard]] const SequenceVector& spelled() const {
    if (!spelled_) spell_out();
    return floats_;
  }
  SequenceVector& spelled() {
    if (has_signs()) spell_out(), overwrite();
    return floats_;
  }
  [[nodiscard]] std::size_t first_word(std::size_t slab) const {
    return static_cast<std::size_t>(slabs_[slab].first) / Signs::kWordBits;
  }
  void admit_signs(std::size_t slab);
  void spell_out() const;

  std::span<const Slab> slabs_;
  mutable SequenceVector floats_;
  mutable bool spelled_ = true;
  std::vector<Fan> fans_;  ///< for each slab, or empty while none has signs
  std::vector<std::uint32_t> bits_;
  std::vector<std::uint64_t> changed_;
};

}  // namespace swapsweep
