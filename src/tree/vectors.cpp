#include "swapsweep/tree/vectors.hpp"

namespace swapsweep {

void SequenceVector::read_numbered(const Tree& tree, const float* numbered) {
  for (const Sequence s : tree.numbered()) values_[s] = *numbered++;
}

void SequenceVector::write_numbered(const Tree& tree, float* numbered) const {
  for (const Sequence s : tree.numbered()) *numbered++ = values_[s];
}

void Policy::make_uniform(const Tree& tree) {
  (*this)[kEmptySequence] = 1;
  for (const Slab& slab : tree.slabs())
    std::fill_n(data() + slab.first, slab.actions * slab.stride, 1 / static_cast<float>(slab.actions));
}

Policy Policy::first_actions(const Tree& tree) {
  Policy policy(tree);
  for (const Slab& slab : tree.slabs()) {
    std::fill_n(&policy[slab.first], slab.size, 0);
    std::fill_n(&policy[slab.first], slab.stride, 1);
  }
  return policy;
}

}  // namespace swapsweep
