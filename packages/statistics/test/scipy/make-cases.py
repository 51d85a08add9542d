"""Writes cases.generated.json: fixed samples, and what SciPy makes of them. Needs `pip install scipy`."""

import json
from pathlib import Path

import numpy as np
import scipy
from scipy import stats

rng = np.random.default_rng(8)


def ratio_interval(first, second):
    """The delta method, from the covariance matrix."""
    gradient = np.array([1, -first.mean() / second.mean()]) / second.mean()
    error = (gradient @ np.cov(first, second) @ gradient / len(first)) ** 0.5
    return list(stats.t.interval(0.95, len(first) - 1, first.sum() / second.sum(), error))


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
        "meanInterval": list(stats.ttest_1samp(first, 0).confidence_interval()),
        "p": test.pvalue,
        "differenceInterval": list(test.confidence_interval()),
        "ratioInterval": ratio_interval(first, second),
        "seedsNeededOfSix": seeds_for_power(differences.mean() / stats.tstd(differences), 0.05 / 6),
    }


sizes = [(2, 9), (3, 12), (5, 4), (10, -6), (31, 5), (100, 5), (1100, 0.8)]
cases = [json.dumps(case(*size), separators=(",", ":")) for size in sizes]
text = '{"scipy":"%s","cases":[\n%s\n]}\n' % (scipy.__version__, ",\n".join(cases))
Path(__file__).with_name("cases.generated.json").write_text(text)
