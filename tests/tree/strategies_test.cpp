#include "swapsweep/tree/strategies.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "support/checks.hpp"
#include "swapsweep/tree/problems.hpp"
#include "swapsweep/tree/utility.hpp"

using namespace swapsweep;

namespace {

plain::Pure sorted(plain::Pure strategy) {
  std::ranges::sort(strategy);
  return strategy;
}

plain::Pure numbers_of(const Tree& tree, const Strategy& strategy) {
  plain::Pure numbers{0};
  strategy.for_each_sequence(tree, [&](Sequence s) { numbers.push_back(tree.number(s)); });
  return sorted(numbers);
}

}  // namespace

TEST_CASE("every strategy is listed once, and comes back from its pure policy") {
  plain::Random random(4);
  for (int trial = 0; trial < 60; ++trial) {
    const plain::Problem problem = plain::ragged(random);
    const Tree tree = problem.tree();
    std::multiset<plain::Pure> expected, listed;
    for (const plain::Pure& strategy : problem.strategies()) expected.insert(sorted(strategy));
    const plain::Vector earned = plain::random_utility(problem, random);
    Utility utility(tree);
    plain::assign(tree, earned, utility);
    Strategies all(tree), again(tree);
    Policy policy = Policy::first_actions(tree);
    std::set<Digest> identities;
    for (int i = 0; all.add_next(); ++i) {
      CHECK_NEAR(all[i].value(tree, utility.data()),
                 plain::earned(*listed.insert(numbers_of(tree, all[i])), earned), 1e-6);
      all[i].impose(tree, policy);
      again.add_pure(policy);
      CHECK(again[i].identity() == all[i].identity());
      identities.insert(all[i].identity());
    }
    CHECK(listed == expected);
    CHECK(identities.size() == expected.size());
  }
}

TEST_CASE("draws follow the policy, and never take an action of probability zero") {
  plain::Random random(5);
  for (const plain::Problem& problem : {plain::problem_of(rows_tree(2, 9)), plain::ragged(random),
                                        plain::ragged(random), plain::problem_of(simplex_tree(777))}) {
    constexpr int kDraws = 40'000;
    const Tree tree = problem.tree();
    const plain::Vector chances = plain::random_policy(problem, random);
    Policy policy(tree);
    plain::assign(tree, chances, policy);
    Strategies drawn(tree);
    std::map<plain::Pure, double> counts;
    for (int i = 0; i < kDraws; ++i) {
      drawn.add_drawn(policy, RandomStream(i, Purpose::meter));
      ++counts[numbers_of(tree, drawn[i])];
    }
    for (const plain::Pure& strategy : problem.strategies()) {
      const double expected = kDraws * plain::probability(strategy, chances);
      CHECK_NEAR(counts[sorted(strategy)], expected, expected == 0 ? 0 : 3 + 5 * std::sqrt(expected));
    }
  }
}

TEST_CASE("a draw from a wide point passes over runs of zeros, up to the last possible fraction") {
  std::vector<Component> play(1500, {nullptr, 0, false});
  play[255].weight = play[256].weight = play[700].weight = 0.1;
  play[1023].weight = 0.7;
  for (const auto& [fraction, place] :
       {std::pair{0.0, 255}, {0.099, 255}, {0.101, 256}, {0.25, 700}, {0.301, 1023}, {1 - 0x1p-53, 1023}})
    CHECK(place_at(play, fraction) == place);
}

TEST_CASE("every instruction set draws the same strategies") {
  const Tree tree = rows_tree(3, 77);
  plain::Random random(6);
  Policy policy(tree);
  plain::assign(tree, plain::random_policy(plain::problem_of(tree), random), policy);
  std::set<std::vector<plain::Pure>> outcomes;
  for_each_instruction_set([&] {
    Strategies drawn(tree);
    std::vector<plain::Pure> all;
    for (int i = 0; i < 100; ++i)
      drawn.add_drawn(policy, RandomStream(i, Purpose::meter)), all.push_back(numbers_of(tree, drawn[i]));
    outcomes.insert(all);
  });
  CHECK(outcomes.size() == 1);
}
