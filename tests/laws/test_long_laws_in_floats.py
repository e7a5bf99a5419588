"""A law of over 1,000 items with float parameters is within a relative 10^-9, tails included."""

from fractions import Fraction
from math import inf, log10

import mpmath
import numpy
import pytest

import exactpart as ep

SIGMA = log10(2)


def by_recurrence(sigma, theta, n, k, m):
    """Give the law of the new blocks in m more items, in NumPy's floats with their logarithms."""
    logs, blocks = numpy.zeros(1, numpy.longdouble), k + numpy.arange(m + 1, dtype=numpy.longdouble)
    for i in range(n, n + m):
        now = blocks[: len(logs)]
        stays, opens = logs + numpy.log(i - sigma * now), logs + numpy.log(theta + sigma * now)
        logs = numpy.logaddexp(numpy.r_[stays, -inf], numpy.r_[-inf, opens]) - numpy.log(theta + i)
    return logs


@pytest.mark.parametrize(
    ("sigma", "theta", "given"), [(SIGMA, 1, (1,)), (1 - SIGMA, 50, (5, 2, 1))]
)
def test_every_entry_is_within_the_stated_bound(sigma, theta, given):
    law = ep.new_blocks_law(ep.pitman_yor(sigma=sigma, theta=theta), 1200, given=given)
    expected = by_recurrence(sigma, theta, sum(given), len(given), 1200)
    assert max(abs(mpmath.log(p) - float(x)) for p, x in zip(law.values(), expected)) < 1e-9
    assert type(law[10]) is float
    assert law.cdf(1190) <= 1


def test_a_far_tail_and_a_table_agree_with_certified_digits():
    law = ep.block_count_law(ep.pitman_yor(sigma=SIGMA, theta=1), 1100)
    sure = ep.block_count_law(ep.pitman_yor(sigma=Fraction(SIGMA), theta=1), 1100, digits=12)
    assert 0 < law[1100] < mpmath.mpf("1e-500")
    assert abs(law[1100] / sure[1100] - 1) < 1e-9
    assert abs(law.sf(200) / sure.sf(200) - 1) < 1e-9
    assert abs(law.mean() / sure.mean() - 1) < 1e-11
    assert f"{float(sure[20]):.8g}" in str(law.table())
