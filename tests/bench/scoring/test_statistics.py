import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from faunabench.bench.scoring.statistics import estimate, holm, paired_p

RUNS = 4000
seeds = st.integers(0, 10**6)


def one_estimate(hits, counts, pooled=False):
    hits, counts = np.broadcast_arrays(np.array(hits, float), np.array(counts, float))
    return estimate(hits, counts, np.zeros(len(hits), int), 1, pooled=pooled)[0]


@pytest.mark.parametrize("pooled", [False, True], ids=["by-video", "pooled"])
@pytest.mark.parametrize("unequal", [False, True], ids=["equal", "unequal"])
@pytest.mark.parametrize("centre", [0.0, 2.55], ids=["near-50", "near-90"])
@pytest.mark.parametrize("videos", [7, 30, 300])
def test_intervals_cover_and_equal_methods_rarely_win(videos, centre, unequal, pooled):
    """Videos differ in difficulty (logit s.d. 1), and in how well they suit each method."""
    rng = np.random.default_rng(1)
    shape = RUNS, videos
    counts = np.ceil(200 * rng.lognormal(0, 0.8 * unequal, shape)).astype(int)
    shared, own = 0.9, np.sqrt(1 - 0.9**2)
    difficulty = rng.normal(centre, shared, shape)
    first, second = rng.binomial(
        counts, special.expit(difficulty + rng.normal(0, own, (2, *shape)))
    )
    truth = stats.norm(centre).expect(special.expit)
    assert truth == pytest.approx(0.9 if centre else 0.5, abs=0.005)

    runs = np.repeat(np.arange(RUNS), videos)
    _, low, high = estimate(first.ravel(), counts.ravel(), runs, RUNS, pooled=pooled).T
    weights = counts.astype(float) if pooled else np.ones(shape)
    p_values = np.array(list(map(paired_p, (first - second) / counts, weights)))
    coverage, false_wins = np.mean((low <= truth) & (truth <= high)), np.mean(p_values < 0.05)
    print(f"coverage {coverage:.1%}, false wins {false_wins:.1%}")
    assert 0.92 <= coverage <= 0.99
    assert 0.01 <= false_wins <= 0.07


@given(seeds, st.integers(3, 40))
def test_the_interval_is_a_jackknife_on_the_logit_scale(seed, videos):
    hits = np.random.default_rng(seed).choice(np.arange(1, 100), videos, replace=False)
    without_one = [special.logit(np.delete(hits, n).mean() / 100) for n in range(videos)]
    error = np.sqrt((videos - 1) * np.var(without_one))
    expected = special.expit(
        stats.t.interval(0.95, videos - 1, special.logit(hits.mean() / 100), error)
    )
    assert one_estimate(hits, 100) == pytest.approx([hits.mean() / 100, *expected])


@given(seeds, st.integers(3, 40))
def test_the_paired_test_is_scipys(seed, videos):
    a, b = np.random.default_rng(seed).random((2, videos))
    assert paired_p(a - b, np.ones(videos)) == pytest.approx(stats.ttest_rel(a, b).pvalue)


@settings(max_examples=15)  # statsmodels collects garbage on every call
@given(st.lists(st.floats(0, 1), min_size=1, max_size=12))
def test_holm_is_statsmodels(p_values):
    assert holm(np.array(p_values)) == pytest.approx(multipletests(p_values, method="holm")[1])


@pytest.mark.parametrize("hits", [0, 40, 100])
def test_without_spread_each_video_is_one_trial(hits):
    expected = proportion_confint(hits / 20, 5, method="beta")
    assert one_estimate([hits] * 5, 100) == pytest.approx([hits / 100, *expected])


@pytest.mark.parametrize("hits", [[0] + [100] * 6, [0] * 6 + [100], [97, 100, 100]])
def test_with_all_videos_but_one_at_an_end_each_is_one_trial(hits):
    expected = proportion_confint(sum(hits) / 100, len(hits), method="beta")
    assert one_estimate(hits, 100) == pytest.approx([np.mean(hits) / 100, *expected])


@given(st.lists(st.integers(0, 3), min_size=3, max_size=8), st.booleans())
def test_an_interval_always_has_width_and_holds_the_score(hits, pooled):
    value, low, high = one_estimate(hits, 3, pooled)
    assert 0 <= low <= value <= high <= 1
    assert high - low > 0.01


def test_identical_differences_get_the_sign_test():
    assert paired_p(np.zeros(7), np.ones(7)) == 1
    assert paired_p(np.full(7, 0.3), np.ones(7)) == stats.binomtest(7, 7).pvalue


def test_two_videos_are_not_tested():
    np.testing.assert_array_equal(one_estimate([10, 30], 100), [0.2, np.nan, np.nan])
    assert np.isnan(paired_p(np.array([0.5, 0.6]), np.ones(2)))
