// A learner may skip work where the utility says that it held still. That must change no bit of its play.

#include <algorithm>

#include "support/checks.hpp"
#include "support/playing.hpp"
#include "swapsweep/tree/problems.hpp"

using namespace swapsweep;

namespace {

/// Row i changes about every 3^i rounds: to signs, whose regrets tie and cross, to noise, or to zeros.
void move_rows(const Tree& tree, int d, int n, Utility& utility, plain::Random& random) {
  utility.mark_all(false);
  for (int row = 0, period = 1; row < d; ++row, period *= 3) {
    if (random() % period != 0) continue;
    const DecisionPoint first = 1 + (n % 2 == 0 ? row : d - 1 - row) * n;
    const auto form = random() % 8;
    for (DecisionPoint j = first; j < first + n; ++j) {
      const float sign = random() % 2 == 0 ? 0.3F : -0.3F;
      const auto noise = [&] { return static_cast<float>(plain::uniform(random, -1, 1)); };
      utility[tree.sequences(j)[0]] = (form == 0 ? 0 : form == 1 ? noise() : sign) / static_cast<float>(n);
      utility[tree.sequences(j)[1]] = (form == 0 ? 0 : form == 1 ? noise() : -sign) / static_cast<float>(n);
    }
    utility.mark_changed(tree.slab_of(first));
  }
}

bool same_play(const Tree& tree, Play one, Play other) {
  return std::ranges::equal(one, other, [&](const Component& a, const Component& b) {
    return std::ranges::all_of(tree.numbered(), [&](Sequence s) { return (*a.policy)[s] == (*b.policy)[s]; });
  });
}

}  // namespace

TEST_CASE("a learner that is told what held still plays as one that is not") {
  constexpr int kRows = 6, kRounds = 2500;
  plain::Random random(33);
  for (const std::string name : {"cfr", "cfr+", "pcfr+", "treeswap:branching=16", "treeswap:branching=700",
                                 "treeswap:base=pcfr+:branching=40", "treeswap:base=hedge:branching=5"}) {
    for (const int n : {8, 17, 70}) {
      CAPTURE(name);
      CAPTURE(n);
      const Tree tree = rows_tree(kRows, n);
      for_each_instruction_set([&] {
        Contestant told(name, tree, kRounds), untold(name, tree, kRounds);
        int agreed = 0;
        for (; agreed < kRounds && same_play(tree, told.learner->play(), untold.learner->play()); ++agreed) {
          move_rows(tree, kRows, n, told.utility, random);
          untold.utility = told.utility;
          untold.utility.mark_all(true);
          told.learner->observe(told.utility);
          untold.learner->observe(untold.utility);
        }
        CHECK(agreed == kRounds);
      });
    }
  }
}
