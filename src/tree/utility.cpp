#include "swapsweep/tree/utility.hpp"

#include <utility>

#include "swapsweep/base/error.hpp"

namespace swapsweep {

Utility::Utility(const Tree& tree)
    : slabs_(tree.slabs()), floats_(tree), changed_(ceil_div(slabs_.size(), kWordBits)) {
  mark_all(true);
}

void Utility::admit_signs(std::size_t slab) {
  if (!slabs_[slab].fan()) throw Error("slab {} is no fan, so it cannot hold signs", slab);
  fans_.resize(slabs_.size());
  bits_.resize(size() / Signs::kWordBits);
}

float* Utility::overwrite() {
  fans_.clear();
  spelled_ = true;
  return floats_.data();
}

void Utility::spell_out() const {
  for (std::size_t slab = 0; slab < fans_.size(); ++slab) {
    const Slab& fan = slabs_[slab];
    if (const auto own = signs(slab); own && !std::exchange(fans_[slab].spelled, true))
      write_signs(*own, &floats_[fan.first], &floats_[fan.first + fan.stride], fan.points);
  }
  spelled_ = true;
}

}  // namespace swapsweep
