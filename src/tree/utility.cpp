#include "swapsweep/tree/utility.hpp"

#include <algorithm>
#include <utility>

#include "swapsweep/base/error.hpp"

namespace swapsweep {

Utility::Utility(const Tree& tree)
    : slabs_(tree.slabs()), floats_(tree), changed_(ceil_div(slabs_.size(), kWordBits)) {
  mark_all(true);
}

void Utility::set_signs(std::size_t slab, Signs signs) {
  const Slab& fan = slabs_[slab];
  if (!fan.fan()) throw Error("slab {} is no fan, so it cannot hold signs", slab);
  if (fans_.empty()) {
    fans_.resize(slabs_.size());
    bits_.resize(size() / Signs::kWordBits);
  }
  std::copy_n(signs.bits, Signs::words(fan.points), &bits_[fan.first / Signs::kWordBits]);
  fans_[slab] = {signs.magnitude, true, false};
  spelled_ = false;
  mark_changed(slab);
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
