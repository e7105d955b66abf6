#pragma once

#include <algorithm>
#include <cmath>

#include "swapsweep/tree/utility.hpp"

namespace swapsweep {

/// Turns each fan whose floats are signs into bits, and keeps the marks of change. The floats of those fans
/// become NaN, so that whoever still reads them is found out.
inline void pack_signs(const Tree& tree, Utility& utility) {
  const Utility given = utility;
  float* floats = utility.data();
  for (std::size_t slab = 0; slab < tree.slabs().size(); ++slab) {
    const Slab& fan = tree.slabs()[slab];
    const float *first = &given[fan.first], magnitude = std::abs(*first);
    bool signs = fan.fan();
    for (int p = 0; signs && p < fan.points; ++p)
      signs = std::abs(first[p]) == magnitude && first[fan.stride + p] == -first[p];
    if (!signs) continue;
    std::fill_n(floats + fan.first, fan.points, NAN);
    const auto bits = utility.set_signs(slab, magnitude);
    std::ranges::fill(bits, ~0U);
    for (int p = 0; p < fan.points; ++p) bits[p / 32] ^= (first[p] > 0 ? 1U : 0U) << p % 32;
  }
  utility.mark_all(false);
  given.for_each_changed([&](std::size_t slab) { utility.mark_changed(slab); });
}

}  // namespace swapsweep
