"""A plain reversible-jump sampler (Green, 1995), which shares nothing with the built-in one.

The signal is a polynomial with a flat prior, plus one truncated power for each impulse. Each move
solves that whole regression afresh.
"""

import math

import numpy as np
from scipy.linalg.lapack import dposv


def dense_posterior_mean(y, sigma, *, order, rate, moves, rng):
    """For the operator D^order, and N(0, 1) amplitudes, which are integrated out."""
    time, span = np.arange(y.size, dtype=float), y.size - 1
    free = np.linalg.qr(np.vander(time, order)).Q

    def unexplained(signal):
        return (signal - free @ (free.T @ signal)) / sigma

    def response(position):
        lag = np.maximum(time - position, 0)
        return unexplained((lag > 0) * lag ** (order - 1) / math.factorial(order - 1))

    def fitted(responses):
        """The log-likelihood of these impulses, and the part of `data` that they explain."""
        if not responses:
            return 0.0, 0.0
        design = np.array(responses)
        gram, projected = design @ design.T, design @ data
        gram.flat[:: len(gram) + 1] += 1
        root, amplitudes, _ = dposv(gram, projected)
        return projected @ amplitudes / 2 - np.log(root.diagonal()).sum(), amplitudes @ design

    data, total, settled = unexplained(y), 0.0, moves // 10
    positions = list(rng.uniform(0, span, rng.poisson(rate * span)))
    responses = list(map(response, positions))
    evidence, fit = fitted(responses)
    for move, (choice, which, where, chance) in enumerate(rng.random((moves, 4)).tolist()):
        count = len(positions)
        index = int(which * count)
        if choice < 1 / 3:
            index, added, odds = count, [where * span], rate * span / (count + 1)
        elif choice < 2 / 3 or not count:
            added, odds = [], count / (rate * span) if choice < 2 / 3 else 0
        else:
            added = [positions[index] + (where - 0.5) * (1 if choice < 5 / 6 else 4)]
            odds = 0 < added[0] < span
        if odds:
            trial = [*responses[:index], *map(response, added), *responses[index + 1 :]]
            new_evidence, new_fit = fitted(trial)
            if math.log(chance / odds) < new_evidence - evidence:
                positions[index : index + 1] = added
                responses, evidence, fit = trial, new_evidence, new_fit
        if move >= settled:
            total = total + fit
    return y - sigma * (data - total / (moves - settled))
