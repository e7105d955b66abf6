#pragma once

#include <span>

#include "swapsweep/tree/strategies.hpp"

namespace swapsweep {

/// Strategies that are measured together. Strategy i is in lane i % 16 of pack i / 16.
using Batch = std::span<const Strategy>;

inline int count_of(Batch batch) { return static_cast<int>(batch.size()); }
inline int packs_of(Batch batch) { return ceil_div(count_of(batch), kLanes); }

}  // namespace swapsweep
