"""From the evidence for a match to a confidence and a visibility."""

import numpy as np

# Logistic regressions on a placement's evidence, the sighting's quality, and 1.
_CORRECT = np.array([0, 4, 3, 0, 1, -2.5])
_VISIBLE = np.array([0, 4, 3, 0, 1, -2.5])


def certainty(evidence: np.ndarray, quality: float) -> tuple[np.ndarray, np.ndarray]:
    """(K,) chances that each point is in view and correct, and (K,) whether it is in view."""
    terms = np.column_stack([evidence, np.tile([min(quality, 1), 1], (len(evidence), 1))])
    return 1 / (1 + np.exp(-terms @ _CORRECT)), terms @ _VISIBLE > 0
