#include "meter/runs.hpp"

#include <algorithm>
#include <cmath>

namespace swapsweep {
namespace {

plain::Vector pure_policy(const plain::Problem& problem, plain::Random& random) {
  plain::Vector policy(problem.sequences());
  for (int j = 0; j < problem.points(); ++j)
    policy[problem.first(j) + random() % std::min<std::int64_t>(problem.actions[j], 2)] = 1;
  policy[0] = 1;
  return policy;
}

}  // namespace

plain::Run random_run(const plain::Problem& problem, int rounds, int places, bool pure,
                      plain::Random& random) {
  plain::Run run;
  std::vector<plain::Mixed> play(places);
  for (int t = 0; t < rounds; ++t) {
    double total = 0;
    for (int place = 0; place < places; ++place) {
      if (t == 0 || random() % (1 + place * place) == 0)
        play[place].policy = pure ? pure_policy(problem, random) : plain::random_policy(problem, random);
      total += play[place].weight = place > 0 && random() % 4 == 0 ? 0 : plain::uniform(random, 0.1, 1);
    }
    for (plain::Mixed& mixed : play) mixed.weight /= total;
    run.push_back({play, plain::random_utility(problem, random)});
  }
  return run;
}

void fill_rows(plain::Run& run, int d, int n, plain::Random& random) {
  plain::Vector utility(1 + d + 2 * d * n);
  for (plain::Round& round : run) {
    for (int row = 0; row < d; ++row) {
      if (random() % (1 + 20 * row) != 0) continue;
      const auto form = random() % 8;
      const double magnitude = static_cast<float>(plain::uniform(random) / n);
      for (double* at = &utility[1 + d + 2 * row * n];
           at < &utility[1 + d + 2 * row * n] + 2 * std::ptrdiff_t{n}; at += 2) {
        const auto noise = [&] { return static_cast<float>(plain::uniform(random, -1, 1) / n); };
        at[0] = form == 0           ? 0
                : form == 1         ? (random() % n == 0 ? 0.25 : 0)
                : form < 4          ? noise()
                : random() % 2 == 0 ? magnitude
                                    : -magnitude;
        at[1] = form == 1 ? 0 : form == 2 ? noise() : -at[0];
      }
    }
    round.utility = utility;
  }
}

plain::Run drifting_run(const plain::Problem& problem, int rounds, plain::Random& random) {
  const double spread = 0.5 / std::sqrt(problem.points());
  plain::Run run(rounds);
  for (plain::Round& round : run) {
    plain::Vector policy{1};
    for (const std::int64_t actions : problem.actions) {
      const double tilt = actions == 2 && random() % 3000 == 0 ? 0.5
                          : actions == 2                       ? plain::uniform(random, -spread, spread)
                                                               : 0;
      for (int a = 0; a < actions; ++a)
        policy.push_back(static_cast<float>(1 / static_cast<double>(actions) + (a == 0 ? tilt : -tilt)));
    }
    round = {{{1, policy}}, plain::random_utility(problem, random)};
  }
  return run;
}

plain::Problem fans_under(const std::vector<std::pair<int, int>>& fans) {
  plain::Problem problem{{0, 1}, {3, 2}};
  for (const auto& [parent, points] : fans) {
    problem.parents.insert(problem.parents.end(), points, parent);
    problem.actions.insert(problem.actions.end(), points, 2);
  }
  return problem;
}

}  // namespace swapsweep
