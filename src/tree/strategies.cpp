#include "swapsweep/tree/strategies.hpp"

#include <algorithm>

#define HWY_TARGET_INCLUDE "tree/strategies.cpp"
#include <hwy/foreach_target.h>

#include "base/pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace swapsweep::HWY_NAMESPACE {

/// With no random words, the policy must be pure.
void draw_fan(const Slab& fan, const float* policy, const std::uint32_t* random, ChoiceWord* words) {
  const float* first = policy + fan.first;
  for (int w = 0; w < words_of(fan); ++w) {
    std::uint32_t bits = 0;
    Pack chance = splat(1);
    for (int shift = 0; shift < ChoiceWord::kPoints; shift += kLanes) {
      const int p = w * ChoiceWord::kPoints + shift;
      if (p >= fan.points) break;
      const PackMask real = first_lanes(fan.points - p);
      const Pack one = select(real, load(first + p), splat(1));
      const Pack other = select(real, load(first + fan.stride + p), splat(0));
      const Pack uniform = random != nullptr ? uniforms(random + p) : splat(0.5F);
      const PackMask second = one < uniform * (one + other);
      bits |= bits_of_mask(second) << shift;
      chance = chance * select(second, other, one);
    }
    words[w] = {bits, product_of_lanes(chance)};
  }
}

HWY_INLINE PackMask second_actions(const ChoiceWord* words, int p) {
  return mask_of_bits(words[p / ChoiceWord::kPoints].bits >> (p % ChoiceWord::kPoints));
}

void impose_fan(const Slab& fan, const ChoiceWord* words, float* policy) {
  for (int p = 0; p < fan.points; p += kLanes) {
    const Pack second = select(second_actions(words, p), splat(1), splat(0));
    store(splat(1) - second, policy + fan.first + p);
    store(second, policy + fan.first + fan.stride + p);
  }
}

double fan_value(const Slab& fan, const ChoiceWord* words, const float* utility) {
  const float* first = utility + fan.first;
  return sum_packs(fan.points, [&](int p) SWAPSWEEP_KERNEL {
    const Pack earned = select(second_actions(words, p), load(first + fan.stride + p), load(first + p));
    return p + kLanes <= fan.points ? earned : select(first_lanes(fan.points - p), earned, splat(0));
  });
}

}  // namespace swapsweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace swapsweep {

HWY_EXPORT(draw_fan);
HWY_EXPORT(impose_fan);
HWY_EXPORT(fan_value);

namespace {

/// The index at which the running sum of `chance` passes `fraction` of the total. Never one with chance 0.
template <class Chance>
int index_at(int count, double fraction, Chance chance) {
  // Four sums side by side do not wait for each other, and whole runs of a wide point can be passed over.
  constexpr int kRun = 256;
  const auto sum = [&](int begin, int end) {
    double a = 0, b = 0, c = 0, d = 0;
    for (; begin + 4 <= end; begin += 4)
      a += chance(begin), b += chance(begin + 1), c += chance(begin + 2), d += chance(begin + 3);
    for (; begin < end; ++begin) a += chance(begin);
    return (a + b) + (c + d);
  };
  double left = fraction * sum(0, count);
  int first = 0;
  double rest = left;
  for (int begin = 0; count > kRun && begin < count && rest >= 0; begin += kRun) {
    const double own = sum(begin, std::min(count, begin + kRun));
    if (own > 0) first = begin, left = rest;
    rest -= own;
  }
  int found = 0;
  for (int i = first; i < count && left >= 0; ++i) {
    if (chance(i) > 0) found = i;
    left -= chance(i);
  }
  return found;
}

Choice choose(SequenceRange options, const Policy& policy, double fraction) {
  const Sequence s = options[index_at(options.count, fraction, [&](int a) { return policy[options[a]]; })];
  return {s, policy[s]};
}

}  // namespace

std::size_t place_at(Play play, double fraction) {
  return index_at(static_cast<int>(play.size()), fraction, [&](int place) { return play[place].weight; });
}

double Strategy::value(const Tree& tree, const float* utility) const {
  double total = utility[kEmptySequence];
  for (const Choice& choice : choices) total += utility[choice.sequence];
  for_each_fan(tree, [&](int slab, const ChoiceWord* word) {
    total += HWY_DYNAMIC_DISPATCH(fan_value)(tree.slabs()[slab], word, utility);
  });
  return total;
}

double Strategy::probability(const Tree& tree, const Policy& policy) const {
  double product = 1;
  for_each_sequence(tree, [&](Sequence s) { product *= policy[s]; });
  return product;
}

Digest Strategy::identity() const {
  std::vector<std::uint32_t> played(choices.size() + words.size());
  const auto rest = std::ranges::transform(choices, played.begin(), &Choice::sequence).out;
  std::ranges::transform(words, rest, &ChoiceWord::bits);
  return digest(std::as_bytes(std::span(played)));
}

void Strategy::impose(const Tree& tree, Policy& policy) const {
  for (const Choice& choice : choices)
    for (const Sequence s : tree.sequences(tree.owner(choice.sequence))) policy[s] = 0;
  for (const Choice& choice : choices) policy[choice.sequence] = 1;
  for_each_fan(tree, [&](int slab, const ChoiceWord* word) {
    HWY_DYNAMIC_DISPATCH(impose_fan)(tree.slabs()[slab], word, policy.data());
  });
}

Strategies::Strategies(const Tree& tree) : tree_(tree), reached_(tree.slots()) {
  reached_[kEmptySequence] = 1;
}

Strategy Strategies::operator[](int i) const {
  const Ends &begin = ends_[i], &end = ends_[i + 1];
  return {std::span(choices_).subspan(begin.choices, end.choices - begin.choices),
          std::span(fans_).subspan(begin.fans, end.fans - begin.fans),
          std::span(words_).subspan(begin.words, end.words - begin.words)};
}

std::vector<Strategy> Strategies::views() const {
  std::vector<Strategy> all(size());
  for (int i = 0; i < size(); ++i) all[i] = (*this)[i];
  return all;
}

void Strategies::clear() {
  choices_.clear();
  fans_.clear();
  words_.clear();
  ends_.resize(1);
}

template <class ChoosePoint, class ChooseFan>
void Strategies::add(ChoosePoint choose_point, ChooseFan choose_fan) {
  const auto slabs = tree_.slabs();
  for (std::size_t i = 0; i < slabs.size(); ++i) {
    const Slab& slab = slabs[i];
    if (slab.parent != Slab::kMixedParents && reached_[slab.parent] == 0) continue;
    if (slab.fan()) {
      fans_.push_back(static_cast<int>(i));
      words_.resize(words_.size() + words_of(slab));
      choose_fan(slab, &words_[words_.size() - words_of(slab)]);
      continue;
    }
    for (int p = 0; p < slab.points; ++p) {
      if (reached_[tree_.parents(slab)[p]] == 0) continue;
      choices_.push_back(choose_point(SequenceRange{slab.first + p, slab.stride, slab.actions}));
      reached_[choices_.back().sequence] = 1;
    }
  }
  for (std::size_t i = ends_.back().choices; i < choices_.size(); ++i) reached_[choices_[i].sequence] = 0;
  ends_.push_back({choices_.size(), fans_.size(), words_.size()});
}

void Strategies::add_drawn(const Policy& policy, const RandomStream& random) {
  add([&](SequenceRange options) { return choose(options, policy, random.uniform(tree_.owner(options[0]))); },
      [&](const Slab& fan, ChoiceWord* words) {
        random_words_.resize(fan.stride);
        random.branch(tree_.owner(fan.first)).fill(random_words_);
        HWY_DYNAMIC_DISPATCH(draw_fan)(fan, policy.data(), random_words_.data(), words);
      });
}

void Strategies::add_pure(const Policy& policy) {
  add([&](SequenceRange options) { return choose(options, policy, 0.5); },
      [&](const Slab& fan, ChoiceWord* words) {
        HWY_DYNAMIC_DISPATCH(draw_fan)(fan, policy.data(), nullptr, words);
      });
}

bool Strategies::add_next() {
  if (exhausted_) return false;
  // One digit for each choice, in the order of the walk. Later digits depend on where earlier ones lead.
  std::size_t position = 0;
  const auto digit = [&](std::uint64_t radix) {
    if (position == odometer_.size()) odometer_.push_back({0, radix});
    return odometer_[position++].value;
  };
  add(
      [&](SequenceRange options) {
        return Choice{options[static_cast<int>(digit(options.count))], 1};
      },
      [&](const Slab& fan, ChoiceWord* words) {
        for (int p = 0; p < fan.points; p += ChoiceWord::kPoints) {
          const int count = std::min(ChoiceWord::kPoints, fan.points - p);
          *words++ = {static_cast<std::uint32_t>(digit(std::uint64_t{1} << count)), 1};
        }
      });
  while (!odometer_.empty() && ++odometer_.back().value == odometer_.back().radix) odometer_.pop_back();
  exhausted_ = odometer_.empty();
  return true;
}

}  // namespace swapsweep
#endif
