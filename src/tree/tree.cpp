#include "swapsweep/tree/tree.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "swapsweep/base/buffer.hpp"
#include "swapsweep/base/error.hpp"
#include "swapsweep/base/text.hpp"

namespace swapsweep {
namespace {

constexpr Sequence kUnusedSlot = 1;

/// The owner of each sequence number, after checking that the lists describe a tree.
std::vector<DecisionPoint> owners_by_number(std::span<const std::int64_t> parents,
                                            std::span<const std::int64_t> actions) {
  if (parents.size() != actions.size())
    throw InputError("the tree has {} parents for {} action counts", parents.size(), actions.size());
  std::vector<DecisionPoint> owners{-1};
  for (std::size_t j = 0; j < parents.size(); ++j) {
    if (parents[j] < 0 || parents[j] >= std::ssize(owners))
      throw InputError("decision point {} has parent {}, but only sequences 0 to {} come before it", j,
                       parents[j], owners.size() - 1);
    if (actions[j] < 1 || actions[j] > kMostActions)
      throw InputError("decision point {} has {} actions; it needs 1 to {}", j, actions[j],
                       count_text(kMostActions));
    if (std::ssize(owners) + actions[j] > kMostSequences)
      throw InputError("the tree has more than the limit of {} sequences", count_text(kMostSequences));
    owners.insert(owners.end(), actions[j], static_cast<DecisionPoint>(j));
  }
  return owners;
}

/// Calls `visit` with each run of neighbours that have the same key.
template <class Key, class Visit>
void for_each_run(std::span<const DecisionPoint> points, Key key, Visit visit) {
  for (auto begin = points.begin(); begin != points.end();) {
    const auto end =
        std::find_if(begin, points.end(), [&](DecisionPoint j) { return key(j) != key(*begin); });
    visit(std::span(begin, end));
    begin = end;
  }
}

}  // namespace

Tree::Tree(std::span<const std::int64_t> parents, std::span<const std::int64_t> actions) {
  const std::vector<DecisionPoint> owners = owners_by_number(parents, actions);
  for (const std::int64_t count : actions) sequences_.push_back({0, 0, static_cast<std::int32_t>(count)});
  std::vector<int> heights(points());
  for (DecisionPoint j = points() - 1; j >= 0; --j)
    if (const DecisionPoint above = owners[parents[j]]; above >= 0)
      heights[above] = std::max(heights[above], heights[j] + 1);
  lay_out(parents, heights);

  numbered_.push_back(kEmptySequence);
  owner_.assign(slots(), -1);
  for (DecisionPoint j = 0; j < points(); ++j) {
    parent_.push_back(numbered_[parents[j]]);
    Slab& slab = slabs_[slab_of_[j]];
    const int position = sequences_[j].first - slab.first;
    slab_parents_[slab.offset + position] = parent_[j];
    if (position == 0) slab.parent = parent_[j];
    for (const Sequence s : sequences(j)) {
      number_[s] = static_cast<int>(numbered_.size());
      owner_[s] = j;
      numbered_.push_back(s);
    }
  }
  for (Slab& slab : slabs_) {
    const bool siblings = this->parents(slab)[slab.points - 1] == slab.parent;
    if (!siblings) slab.parent = Slab::kMixedParents;
  }
  measure_shape();
}

bool Tree::is_choice_of_fans() const {
  auto fans = slabs();
  if (fans.empty() || fans[0].fan()) return fans.size() == 1 && fans[0].points >= kLaneBits;
  const Slab root = fans[0];
  fans = fans.subspan(1);
  if (root.points > 1 || std::ssize(fans) != root.actions) return false;
  for (int a = 0; a < root.actions; ++a)
    if (!fans[a].fan() || fans[a].points < kLaneBits || fans[a].parent != root.first + a * root.stride)
      return false;
  return true;
}

void Tree::lay_out(std::span<const std::int64_t> parents, std::span<const int> heights) {
  const auto likeness = [&](DecisionPoint j) { return std::pair(-heights[j], actions(j)); };
  const auto parent_of = [&](DecisionPoint j) { return parents[j]; };
  std::vector<DecisionPoint> order(points());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](DecisionPoint j) { return std::pair(likeness(j), parent_of(j)); });

  slab_of_.resize(points());
  number_.resize(kLanes);  // the empty sequence has a vector to itself
  const auto place = [&](std::span<const DecisionPoint> members) {
    const bool last = heights[members[0]] == 0;
    const std::int64_t count = std::ssize(members);
    const std::int64_t width = actions(members[0]);
    // Across actions, each point also pays for sums over lanes: about two vectors' worth.
    const bool wide = count * (pad_to_lanes(width) + 2 * std::int64_t{kLanes}) < width * pad_to_lanes(count);
    if (!wide) return add_slab(members, last, false);
    for (std::size_t p = 0; p < members.size(); ++p) add_slab(members.subspan(p, 1), last, true);
  };
  for_each_run(order, likeness, [&](std::span<const DecisionPoint> alike) {
    std::vector<DecisionPoint> scattered;
    for_each_run(alike, parent_of, [&](std::span<const DecisionPoint> siblings) {
      if (std::ssize(siblings) >= kLeastSiblings) return place(siblings);
      scattered.insert(scattered.end(), siblings.begin(), siblings.end());
    });
    if (!scattered.empty()) place(scattered);
  });
}

void Tree::add_slab(std::span<const DecisionPoint> members, bool last, bool wide) {
  const int count = static_cast<int>(members.size());
  const int width = actions(members[0]);
  const int stride = wide ? 1 : pad_to_lanes(count);
  const int size = wide ? pad_to_lanes(width) : width * stride;
  for (int p = 0; p < count; ++p) {
    sequences_[members[p]] = {slots() + p, stride, width};
    slab_of_[members[p]] = static_cast<int>(slabs_.size());
  }
  slabs_.push_back({slots(), size, count, width, stride, static_cast<int>(slab_parents_.size()), 0, last});
  slab_parents_.resize(slab_parents_.size() + stride, kUnusedSlot);
  number_.resize(number_.size() + size);
}

void Tree::measure_shape() {
  struct Under {
    double strategies = 1, log_strategies = 0, last_points = 0, reach = 0, sequences = 0;
  };
  // Only sequences with children get an entry, which on a wide tree is few of them.
  std::vector<int> entry(slots());
  std::vector<Under> under(1);
  for (const Sequence s : parent_)
    if (entry[s] == 0) entry[s] = static_cast<int>(under.size()), under.emplace_back();

  for (DecisionPoint j = points() - 1; j >= 0; --j) {
    Under point{.strategies = 0};
    for (const Sequence s : sequences(j)) {
      const Under& action = under[entry[s]];
      point.strategies += action.strategies;
      point.log_strategies = std::max(point.log_strategies, action.log_strategies);
      point.last_points = std::max({point.last_points, action.last_points, 1.0});
      point.reach = std::max(point.reach, action.reach + 1);
      point.sequences += action.sequences + 1;
    }
    if (std::isfinite(point.strategies)) {
      point.log_strategies = std::log(point.strategies);
    } else {
      double relative = 0;
      for (const Sequence s : sequences(j))
        relative += std::exp(under[entry[s]].log_strategies - point.log_strategies);
      point.log_strategies += std::log(relative);
    }
    shape_.nested_sequences += actions(j) * point.sequences;
    Under& above = under[entry[parent_[j]]];
    above.strategies *= point.strategies;
    above.log_strategies += point.log_strategies;
    above.last_points += point.last_points;
    above.reach += point.reach;
    above.sequences += point.sequences;
  }
  const Under& root = under[entry[kEmptySequence]];
  shape_.points = points();
  shape_.sequences = root.sequences + 1;
  shape_.strategies = root.strategies;
  shape_.log_strategies = root.log_strategies;
  shape_.last_points = root.last_points;
  shape_.reach = root.reach;
  shape_.slots = slots();
  shape_.slabs = static_cast<double>(slabs_.size());
}

}  // namespace swapsweep
