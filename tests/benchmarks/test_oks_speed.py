"""AP with its jackknife, at APTv2's size and at a tenth of it."""

import numpy as np
import pytest

from support.oks import guess, herd


@pytest.mark.parametrize("videos", [275, 2749])
def test_matching_and_scoring(benchmark, videos):
    rng = np.random.default_rng(0)
    truth = herd(rng, videos=videos, frames=15, crowd=3, species=30)
    predicted, scores = guess(rng, truth)
    assert benchmark(lambda: truth.match(predicted, scores).scores()).values["ap"] > 0
