"""Where the whole animal is: an affine map of its template, fitted to matched patches."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_HYPOTHESES = 32
_TOLERANCE = 0.09  # body lengths by which a patch may stray and still agree
_SAME_PLACE = 0.3  # body lengths
_BENDING_COST = 0.05
_STIFFNESS = 0.1
_FASTEST_ZOOM = 1.1  # per fit
_GREATEST_ZOOM = 6.0


@dataclass(frozen=True, eq=False)
class Pose:
    """Maps the template's coordinates u, as rows, to the frame's: u @ linear + centre."""

    linear: np.ndarray
    centre: np.ndarray

    def __call__(self, points: np.ndarray) -> np.ndarray:
        return points @ self.linear + self.centre

    @property
    def scale(self) -> float:
        """The larger stretch, which an animal keeps when it turns towards the camera."""
        (a, b), (c, d) = self.linear
        return float(np.hypot(a + d, b - c) + np.hypot(a - d, b + c)) / 2

    def moved(self, shift: np.ndarray) -> "Pose":
        """The same pose in another place."""
        return Pose(self.linear, self.centre + shift)

    def scaled_to(self, scale: float) -> "Pose":
        """The same pose at another size."""
        return Pose(self.linear * scale / self.scale, self.centre)

    def distance(self, other: "Pose") -> float:
        """Between the centres, in pixels."""
        return float(np.hypot(*(self.centre - other.centre)))

    def heading(self, axis: np.ndarray) -> float:
        """By how many radians the template's long axis has turned."""
        return float(np.angle(_complex(axis @ self.linear) / _complex(axis)))


@dataclass(frozen=True, eq=False)
class Matches:
    """Patches of a frame, each with the patch of the template that it is most like.

    Attributes:
        positions: (N, 2) in the frame.
        sources: (N, 2) in the template's coordinates.
        similarities: (N,) cosines.
        weights: (N,) from 0 to 1, high where the match is good and lies on the animal.
    """

    positions: np.ndarray
    sources: np.ndarray
    similarities: np.ndarray
    weights: np.ndarray

    def agreeing(self, pose: Pose, tolerance: float) -> np.ndarray:
        """The weights, reduced for matches that are far from where the pose puts them."""
        misses = _complex(pose(self.sources) - self.positions)
        return self.weights * _closeness(misses, tolerance)


def fit_pose(
    matches: Matches, expected: Pose, size: float, reach: float, rivals: Sequence[Pose] = ()
) -> Pose:
    """The pose that most matches agree on, preferring those near the expected one.

    A look-alike's patches match as well as the animal's own, but imply another place.

    Args:
        size: The template's length.
        reach: How many body lengths from the expected place the preference halves.
        rivals: Poses of other animals, whose places are avoided.
    """
    useful = matches.weights > 0.05
    if not useful.any():
        return expected
    matches = Matches(*(values[useful] for values in vars(matches).values()))
    length = size * expected.scale
    linears, centres = _hypotheses(matches, expected)
    across, down = _complex(linears).T[:, :, None]
    places = _complex(centres)
    mapped = matches.sources[:, 0] * across + matches.sources[:, 1] * down + places[:, None]
    support = (
        _closeness(mapped - _complex(matches.positions), _TOLERANCE * length) @ matches.weights
    )

    travelled = np.abs(places - _complex(expected.centre))
    bent = ((linears - expected.linear) ** 2).sum(axis=(1, 2)) / expected.scale**2
    support /= (1 + (travelled / (reach * length)) ** 2) * (1 + _BENDING_COST * bent)
    for rival in rivals:
        taken = np.abs(places - _complex(rival.centre)) < travelled.clip(max=_SAME_PLACE * length)
        support[taken] *= 0.05
    best = support.argmax()
    pose = _refine(matches, Pose(linears[best], centres[best]), size, length)

    zoom = np.clip(pose.scale / expected.scale, 1 / _FASTEST_ZOOM, _FASTEST_ZOOM)
    return pose.scaled_to(np.clip(zoom * expected.scale, 1 / _GREATEST_ZOOM, _GREATEST_ZOOM))


def _hypotheses(matches: Matches, expected: Pose) -> tuple[np.ndarray, np.ndarray]:
    """The expected pose, the same shifted onto single matches, and turned onto pairs of them."""
    shares = matches.weights / matches.weights.sum()
    first, second = np.random.default_rng(0).choice(len(shares), (2, _HYPOTHESES), p=shares)
    span = _complex(matches.sources[first] - matches.sources[second])
    seen = _complex(matches.positions[first] - matches.positions[second])
    turn = expected.scale * np.exp(1j * (np.angle(seen) - np.angle(span)))
    turned = np.stack([turn.real, turn.imag, -turn.imag, turn.real], axis=1).reshape(-1, 2, 2)
    linears = np.concatenate([np.broadcast_to(expected.linear, turned.shape), turned])
    anchors = np.concatenate([second, first])
    centres = matches.positions[anchors] - (matches.sources[anchors, None] @ linears)[:, 0]
    centres[0] = expected.centre
    return linears, centres


def _refine(matches: Matches, start: Pose, size: float, length: float) -> Pose:
    """Reweighted least squares, held to the start where the matches leave the pose open."""
    design = np.column_stack([matches.sources / size, np.ones(len(matches.sources))])
    prior = np.vstack([start.linear * size, start.centre])
    pose = start
    for _ in range(3):
        weights = matches.agreeing(pose, 1.5 * _TOLERANCE * length)
        hold = _STIFFNESS**2 * weights.sum() + 0.05
        stiffness = np.diag([hold, hold, 1e-3])
        weighted = design.T * weights
        solution = np.linalg.solve(
            weighted @ design + stiffness, weighted @ matches.positions + stiffness @ prior
        )
        pose = Pose(solution[:2] / size, solution[2])
    return pose


def _closeness(misses: np.ndarray, tolerance: float) -> np.ndarray:
    return 1 / (1 + ((misses.real**2 + misses.imag**2) / tolerance**2) ** 2)


def _complex(vectors: np.ndarray) -> np.ndarray:
    return vectors[..., 0] + 1j * vectors[..., 1]
