"""About how many videos would settle a tie."""

import math

from scipy import special

from faunabench.bench.scoring.statistics import ALPHA

POWER = 0.8
_TOO_MANY = 1_000_000


def videos_to_settle(p: float | None, videos: int, tests: int) -> int | None:
    """How many videos give a paired t test an 80% chance, if the measured difference is real.

    The effect size is recovered from p, so this serves any metric. The formula is the normal
    approximation with Guenther's correction for small samples.

    Args:
        p: Uncorrected, on so many `videos`.
        tests: How many share the error rate.

    Returns:
        None if the pair is untested, or too alike for any realistic number.
    """
    if p is None or not 0 < p < 1:
        return None
    effect = special.stdtrit(videos - 1, p / 2) / math.sqrt(videos)
    level = -special.ndtri(ALPHA / tests / 2)
    needed = ((level + special.ndtri(POWER)) / effect) ** 2 + level**2 / 2
    return max(math.ceil(needed), videos + 1) if needed < _TOO_MANY else None
