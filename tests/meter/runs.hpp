#pragma once

#include <utility>
#include <vector>

#include "support/plain.hpp"

// Runs for the meters to measure.

namespace swapsweep {

/// Mixtures whose places keep their policies for a while, and whose weights move.
plain::Run random_run(const plain::Problem& problem, int rounds, int places, bool pure,
                      plain::Random& random);

/// Policies near enough to each other that a strategy could have come from many, with zeros planted in some.
plain::Run drifting_run(const plain::Problem& problem, int rounds, plain::Random& random);

/// Rows that change now and then, to zeros, signs, mirrored values, a few values, or anything.
void fill_rows(plain::Run& run, int d, int n, plain::Random& random);

/// Sequences 1 to 3 are the root's, and 4 and 5 lie under 1. Each fan is a parent sequence and a count of
/// points.
plain::Problem fans_under(const std::vector<std::pair<int, int>>& fans);

}  // namespace swapsweep
