"""Writes cases.generated.json: fixed samples, and what SciPy makes of them. Needs `pip install scipy`."""

import json
from pathlib import Path

import numpy as np
import scipy
from scipy import stats

rng = np.random.default_rng(8)


def bootstrap(samples, statistic):
    found = stats.bootstrap(
        samples, statistic, paired=True, method="percentile", n_resamples=100_000, batch=1000, rng=rng
    )
    return [found.confidence_interval.low, found.confidence_interval.high]


def seeds_for_power(effect, alpha):
    """The exact power of the paired t-test, from the noncentral t distribution."""
    for seeds in range(2, 100_000):
        critical = stats.t.isf(alpha / 2, seeds - 1)
        if stats.nct.sf(critical, seeds - 1, abs(effect) * seeds**0.5) >= 0.8:
            return seeds


def case(seeds, shift):
    shared = rng.lognormal(4, 0.5, seeds)
    first = np.round(shared + rng.normal(shift, 8, seeds), 1)
    second = np.round(shared + rng.normal(0, 8, seeds), 1)
    test = stats.ttest_rel(first, second)
    differences = first - second
    return {
        "first": first.tolist(),
        "second": second.tolist(),
        "mean": first.mean(),
        "standardDeviation": stats.tstd(first),
        "meanInterval": bootstrap((first,), np.mean),
        "p": test.pvalue,
        "differenceInterval": list(test.confidence_interval()),
        "ratioInterval": bootstrap((first, second), lambda a, b, axis: a.sum(axis) / b.sum(axis)),
        "seedsNeededOfSix": seeds_for_power(differences.mean() / stats.tstd(differences), 0.05 / 6),
    }


sizes = [(2, 9), (3, 12), (5, 4), (10, -6), (31, 5), (100, 5), (1100, 0.8)]
cases = [json.dumps(case(*size), separators=(",", ":")) for size in sizes]
text = '{"scipy":"%s","cases":[\n%s\n]}\n' % (scipy.__version__, ",\n".join(cases))
Path(__file__).with_name("cases.generated.json").write_text(text)
