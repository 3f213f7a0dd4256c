"""From the evidence for a match to a confidence and a visibility."""

import numpy as np

# Logistic regressions, fitted on the tuning clips, of a placement's evidence, the sighting's
# quality and a constant.
_IN_VIEW_AND_CORRECT = np.array([1.59, 2.47, 0.50, 3.03, -3.99])
_IN_VIEW = np.array([2.21, 0.67, 1.78, 2.75, -3.29])
# Most points are in view, so even odds would call almost none hidden.
_VISIBLE_FROM = 0.7


def certainty(evidence: np.ndarray, quality: float) -> tuple[np.ndarray, np.ndarray]:
    """(K,) chances that each point is in view and correct, and (K,) whether it is in view."""
    terms = np.column_stack([evidence, np.tile([min(quality, 1), 1], (len(evidence), 1))])
    correct, in_view = (1 / (1 + np.exp(-terms @ fit)) for fit in (_IN_VIEW_AND_CORRECT, _IN_VIEW))
    return correct, in_view >= _VISIBLE_FROM
