"""The same jobs in NumPy on one core: single precision, whole arrays, and BLAS for every product.

They draw their own random numbers, so their regrets match swapsweep's over seeds and not seed by seed.
Each job prints one JSON object, and runs in a process of its own.
"""

import json
import sys
import time

import numpy as np

FLOOR = np.float32(1e-30)


def hard(d, n, rounds, random):
    """[round, row, position]: what the sign + earns."""
    utility = np.empty((rounds, d, n), np.float32)
    leaves = np.arange(rounds) * 2**d // rounds
    for row in range(d):
        below = d - 1 - row
        nodes = leaves >> below
        if below:
            actions = 2 * nodes + (leaves >> below - 1 & random.integers(2, size=nodes[-1] + 1)[nodes])
        else:
            actions = 2 * nodes + random.integers(2, size=rounds)
        distinct, which = np.unique(actions, return_inverse=True)
        bits = np.unpackbits(random.integers(256, size=(len(distinct), n // 8 + 1), dtype=np.uint8), axis=1, count=n)
        size = np.float32(((row + 1) / (2 * d) if below else 1) / n)
        utility[:, row] = (bits * (2 * size) - size)[which]
    return utility


# A learner takes [step, restart, row, position], and returns its row probabilities and its mean signs.


def hedge(utility):
    steps, _, d, n = utility.shape
    rate = np.float32(np.sqrt(2 * (np.log(d) + n * np.log(2)) / steps))
    tilt = np.empty_like(utility)
    tilt[0] = 0
    for step in range(1, steps):  # faster than cumsum along the first axis
        np.add(tilt[step - 1], utility[step - 1], out=tilt[step])
    tilt *= rate
    signs = np.tanh(tilt)
    logits = np.abs(tilt, out=tilt).sum(-1)  # log cosh x = |x| - log(1 + |tanh x|)
    logits -= np.log1p(np.abs(signs, out=tilt), out=tilt).sum(-1)
    weights = np.exp(logits - logits.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True), signs


def cfr(utility, signs=None):
    rows, signs = np.empty(utility.shape[:3], np.float32), np.empty_like(utility) if signs is None else signs
    row_regret, up, down = np.zeros_like(rows[0]), np.zeros_like(utility[0]), np.zeros_like(utility[0])
    for now, row, sign in zip(utility, rows, signs):
        plus, minus, weights = np.maximum(up, FLOOR), np.maximum(down, FLOOR), np.maximum(row_regret, FLOOR)
        np.divide(plus - minus, plus + minus, out=sign)
        np.divide(weights, weights.sum(-1, keepdims=True), out=row)
        earned = sign * now
        up += now - earned
        down -= now + earned
        worth = earned.sum(-1)
        row_regret += worth - (row * worth).sum(-1, keepdims=True)
    return rows, signs


def by_restart(rounds):
    """A view of one layer's rounds as [step, restart, row, position]."""
    return rounds.reshape(-1, 16, *rounds.shape[1:]).swapaxes(0, 1)


def play(learner, utility):
    """For each component: its rows, its signs, the mean utility of its stretch, and its share of the run."""
    if learner != "treeswap":
        rows, signs = {"hedge": hedge, "cfr": cfr}[learner](utility[:, None])
        return rows[:, 0], signs[:, 0], utility, np.full(len(utility), 1 / len(utility))
    utilities = [utility]
    while len(utilities[-1]) > 16:
        utilities.append(by_restart(utilities[-1]).mean(0))
    lengths = [len(own) for own in utilities]
    utility = np.concatenate(utilities)
    signs = np.empty_like(utility)
    rows = [cfr(by_restart(own), by_restart(part))[0].swapaxes(0, 1).reshape(own.shape[:2])
            for own, part in zip(utilities, np.split(signs, np.cumsum(lengths[:-1])))]
    shares = [np.full(length, 1 / length / len(lengths)) for length in lengths]
    return np.concatenate(rows), signs, utility, np.concatenate(shares)


def log_weights(strategies, row, rows, signs, shares):
    """[strategy, component], for strategies of one row, given as signs."""
    plus, minus = (np.log(np.maximum(0.5 + half * signs[:, row], FLOOR)) for half in (0.5, -0.5))
    logits = (strategies > 0).astype(np.float32) @ (plus - minus).T
    logits += minus.sum(1) + np.log(np.maximum(rows[:, row] * shares, FLOOR), dtype=np.float32)
    return logits


def gains(weights, strategies, row, utility):
    met = (weights @ utility.reshape(len(utility), -1)).reshape(len(weights), *utility.shape[1:])
    own = np.einsum("sj,sj->s", met[np.arange(len(met)), row], strategies)
    return np.einsum("sij->si", np.abs(met, out=met)).max(1) - own


def sampled(rows, signs, utility, shares, random, samples=1024):
    places = (np.arange(samples) + random.random(samples)) / samples
    sources = np.searchsorted(shares.cumsum()[:-1], places)
    chosen = (rows[sources].cumsum(1)[:, :-1] < random.random((samples, 1))).sum(1)
    strategies = np.where(random.uniform(-1, 1, (samples, signs.shape[2])) < signs[sources, chosen], 1, -1).astype("f")
    weights = np.empty((samples, len(shares)), np.float32)
    for row in np.unique(chosen):
        logits = log_weights(strategies[chosen == row], row, rows, signs, shares)
        logits -= logits.max(1, keepdims=True)
        weights[chosen == row] = np.exp(np.maximum(logits, -50, out=logits), out=logits)
    found = gains(weights, strategies, chosen, utility) / weights.sum(1)
    return found.mean(), found.std(ddof=1) / samples**0.5


def enumerated(rows, signs, utility, shares, random):
    n = signs.shape[2]
    strategies = (np.arange(2**n)[:, None] >> np.arange(n) & 1).astype(np.float32) * 2 - 1
    total = 0.0
    for row in range(rows.shape[1]):
        logits = log_weights(strategies, row, rows, signs, shares)
        total += gains(np.exp(np.maximum(logits, -50, out=logits), out=logits), strategies, row, utility).sum(dtype=float)
    return total, 0


def run(learner, meter, d, n, rounds):
    random = np.random.default_rng(0)
    rows, signs, utility, shares = play(learner, hard(d, n, rounds, random))
    swap, error = {"sampled": sampled, "exact": enumerated}[meter](rows, signs, utility, shares, random)
    value = shares @ (np.einsum("kij,kij->ki", signs, utility) * rows).sum(1)
    best = np.abs(shares.astype(np.float32) @ utility.reshape(len(utility), -1)).reshape(d, n).sum(1).max()
    return {"swap_regret": float(swap), "swap_regret_se": float(error), "external_regret": float(best - value)}


def blum_mansour(actions, rounds):
    """Only the learner: the stationary distribution by LU, in each round."""
    utilities = np.random.default_rng(0).uniform(-1, 1, (rounds, actions))
    logits, last, identity = np.zeros((actions, actions)), np.eye(actions)[-1], np.eye(actions)
    for utility in utilities * np.sqrt(2 * actions * np.log(actions) / rounds):
        advice = np.exp(logits - logits.max(0))
        system = advice / advice.sum(0) - identity
        system[-1] = 1
        logits += np.outer(utility, np.linalg.solve(system, last))
    return {}


if __name__ == "__main__":
    start = time.perf_counter()
    job = {"run": run, "blum-mansour": blum_mansour}[sys.argv[1]]
    numbers = job(*(int(word) if word.isdigit() else word for word in sys.argv[2:]))
    print(json.dumps(numbers | {"seconds": time.perf_counter() - start}))
