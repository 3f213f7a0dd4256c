"""An animal at rest: its skeleton, the flesh on each bone and where its keypoints sit.

Body axes are x forward, y up from the ground and z to the animal's right.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from faunabench.bench.datasets.synthetic.anatomy import Colour, Growth, Species

UP = np.array([0.0, 1.0, 0.0])
FORWARD = np.array([1.0, 0.0, 0.0])
RIGHT = np.array([0.0, 0.0, 1.0])

# Bones: the trunk, neck and head, three for each leg, then the tail's.
TRUNK, NECK, HEAD, FIRST_LEG_BONE, FIRST_TAIL_BONE = 0, 1, 2, 3, 15
TAIL_BONES = 7
# In APTv2's order: front left, front right, hind left, hind right.
LEG_IS_FRONT = np.array([True, True, False, False])
LEG_SIDE = np.array([-1.0, 1.0, -1.0, 1.0])

EYE_RADIUS = 0.125  # of the skull's
EYE_ELEVATION = np.radians(17)
IRIS, PUPIL = (214, 176, 110), (18, 14, 14)
# A limb's keypoints lie this share of its radius out from the bone, so they move with the coat.
SKIN_DEPTH = 0.7


@dataclass(frozen=True)
class Part:
    """A tapered capsule fixed to a bone; without a colour of its own it wears the coat."""

    bone: int
    start: np.ndarray
    end: np.ndarray
    radii: tuple[float, float]
    colour: Colour | None = None


@dataclass(frozen=True)
class Landmark:
    """A keypoint fixed to a bone, and the most of its own flesh that can lie in front of it."""

    bone: int
    position: np.ndarray
    flesh: float


@dataclass(frozen=True)
class Skeleton:
    """Joint positions.

    Attributes:
        spine: (4, 3) rump, chest, skull, and a point one unit ahead of the skull.
        legs: (4, 4, 3) for each leg its shoulder or hip, elbow or knee, ankle and paw.
        tail: (TAIL_BONES + 1, 3) from root to tip.
    """

    spine: np.ndarray
    legs: np.ndarray
    tail: np.ndarray

    def bones(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the (B, 3) starts and ends of the bones."""
        chains = [self.spine, *self.legs, self.tail]
        return np.vstack([c[:-1] for c in chains]), np.vstack([c[1:] for c in chains])


@dataclass(frozen=True)
class Body:
    """A species' skeleton at rest, its parts and its 17 keypoints in APTv2's order."""

    species: Species
    rest: Skeleton
    parts: tuple[Part, ...]
    landmarks: tuple[Landmark, ...]

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the lowest and highest (x, y, z) of the body at rest, its tail held straight."""
        centres = np.array([(part.start, part.end) for part in self.parts])
        radii = np.array([part.radii for part in self.parts])[..., None]
        return (centres - radii).min(axis=(0, 1)), (centres + radii).max(axis=(0, 1))


def build_body(species: Species) -> Body:
    """Build the body that a species' proportions describe."""
    rest = _rest_skeleton(species)
    head_parts, face_landmarks = _head(species, rest.spine[2])
    leg_parts, leg_landmarks = _legs(species, rest)
    neck = rest.spine[1] + 0.4 * (rest.spine[2] - rest.spine[1])
    landmarks = (
        *face_landmarks,
        Landmark(NECK, neck, 1.3 * species.torso.chest),
        Landmark(TRUNK, rest.tail[0], 0.75 * species.torso.rump),
        *leg_landmarks,
    )
    return Body(species, rest, (*_trunk(species, rest), *leg_parts, *head_parts), landmarks)


def _rest_skeleton(species: Species) -> Skeleton:
    torso, legs = species.torso, species.legs
    rump = np.array([-torso.length / 2, legs.hind + 0.15 * torso.rump, 0])
    chest = np.array([torso.length / 2, legs.front + 0.05 * torso.chest, 0])
    angle = np.radians(species.neck.angle)
    skull = chest + species.neck.length * np.array([np.cos(angle), np.sin(angle), 0])

    # (forward, up) of each joint as shares of the leg's height; elbows point back, knees ahead.
    foreleg = [(0, 1), (-0.07, 0.58), (-0.03, 0.22), (-0.02, 0)]
    hind_leg = [(0, 1), (0.11, 0.6), (-0.1, 0.29), (-0.05, 0)]
    if species.legs.flat_footed:
        hind_leg = [(0, 1), (0.1, 0.56), (-0.04, 0.2), (-0.04, 0)]
    joints = np.zeros((4, 4, 3))
    for leg, (front, side) in enumerate(zip(LEG_IS_FRONT, LEG_SIDE, strict=True)):
        joints[leg, :, :2] = np.multiply(*(foreleg, legs.front) if front else (hind_leg, legs.hind))
        joints[leg, :, 0] += chest[0] if front else rump[0]
        joints[leg, :, 2] = side * (torso.chest if front else torso.rump) * 0.52
    joints[:, 3, 1] = 0.95 * legs.ankle

    root = rump + torso.rump * np.array([-0.8, 0.55, 0])
    tail = root - np.linspace(0, species.tail.length, TAIL_BONES + 1)[:, None] * FORWARD
    return Skeleton(np.array([rump, chest, skull, skull + FORWARD]), joints, tail)


def _trunk(species: Species, rest: Skeleton) -> list[Part]:
    torso, tail = species.torso, species.tail
    rump, chest, skull, _ = rest.spine
    # The back stays straight, so a thin waist tucks the belly up and a fat one lets it hang.
    waist = 0.55 * rump + 0.45 * chest + UP * 0.8 * ((torso.chest + torso.rump) / 2 - torso.waist)
    parts = [
        Part(TRUNK, rump, waist, (torso.rump, torso.waist)),
        Part(TRUNK, waist, chest, (torso.waist, torso.chest)),
        Part(NECK, chest, skull, (0.85 * torso.chest, 0.9 * species.neck.radius)),
    ]
    radii = np.interp(
        np.linspace(0, 1, TAIL_BONES + 1), np.linspace(0, 1, len(tail.radii)), tail.radii
    )
    if tail.length < 2 * max(tail.radii):
        return [*parts, Part(FIRST_TAIL_BONE, rest.tail[0], rest.tail[-1], (radii[0], radii[-1]))]
    return parts + [
        Part(FIRST_TAIL_BONE + i, rest.tail[i], rest.tail[i + 1], (radii[i], radii[i + 1]))
        for i in range(TAIL_BONES)
    ]


def _legs(species: Species, rest: Skeleton) -> tuple[list[Part], list[Landmark]]:
    legs, torso = species.legs, species.torso
    parts, landmarks = [], []
    for leg, (top, middle, ankle, paw) in enumerate(rest.legs):
        upper, lower, foot = range(FIRST_LEG_BONE + 3 * leg, FIRST_LEG_BONE + 3 * leg + 3)
        muscle = 0.6 * torso.chest if LEG_IS_FRONT[leg] else 0.74 * torso.rump
        toe_length = 1.3 if legs.flat_footed and not LEG_IS_FRONT[leg] else 0.65
        toe = paw + FORWARD * legs.ankle * (0.3 if legs.hooves else toe_length)
        parts += [
            Part(upper, top, middle, (muscle, legs.elbow)),
            Part(lower, middle, ankle, (legs.elbow, legs.ankle)),
            Part(foot, ankle, paw, (legs.ankle, 0.95 * legs.ankle)),
            Part(foot, paw, toe, (legs.ankle, 0.9 * legs.ankle), legs.hooves),
        ]
        outward = RIGHT * LEG_SIDE[leg] * SKIN_DEPTH
        landmarks += [
            Landmark(upper, top + outward * muscle, muscle),
            Landmark(lower, middle + outward * legs.elbow, 2 * legs.elbow),
            Landmark(foot, (paw + toe) / 2, 1.8 * legs.ankle),
        ]
    return parts, landmarks


def _head(species: Species, skull: np.ndarray) -> tuple[list[Part], list[Landmark]]:
    head = species.head
    parts = []

    def add(
        start: np.ndarray, end: np.ndarray, radii: tuple[float, float], colour: Colour | None = None
    ) -> None:
        """Add a part measured in skull radii from the skull's centre."""
        ends = skull + head.radius * start, skull + head.radius * end
        parts.append(Part(HEAD, *ends, (head.radius * radii[0], head.radius * radii[1]), colour))

    muzzle = np.array([head.muzzle_reach, -0.36, 0])
    nose = muzzle + np.array([0.9, 0.42, 0]) * (head.muzzle_radius - 0.45 * head.nose)
    add(np.zeros(3), np.array([-0.25, head.crest, 0]), (1, 0.8))
    add(np.array([0.3, -0.25, 0]), muzzle, (0.64, head.muzzle_radius))
    add(nose, nose, (head.nose, head.nose), head.nose_colour)

    landmarks = []
    for side in (-1, 1):
        azimuth = side * np.radians(head.eye_angle)
        gaze = np.array([np.cos(azimuth), np.tan(EYE_ELEVATION), np.sin(azimuth)])
        gaze /= np.linalg.norm(gaze)
        add(0.92 * gaze, 0.92 * gaze, (1.3 * EYE_RADIUS, 1.3 * EYE_RADIUS), IRIS)
        add(0.99 * gaze, 0.99 * gaze, (EYE_RADIUS, EYE_RADIUS), PUPIL)
        landmarks.append(Landmark(HEAD, skull + head.radius * gaze, 0.2 * head.radius))
        for growth in filter(None, (species.ears, species.horns)):
            parts += _growth(growth, side, skull, head.radius)
    landmarks.append(Landmark(HEAD, skull + head.radius * nose, (head.nose + 0.3) * head.radius))
    return parts, landmarks


def _growth(growth: Growth, side: int, skull: np.ndarray, radius: float) -> list[Part]:
    path = skull + radius * np.array(growth.path) * (1, 1, side)
    radii = radius * np.array(growth.radii)
    layers = [(path, radii, growth.colour)]
    if growth.lining:
        # A thinner copy that breaks the surface on the side where the ear opens.
        opening = np.array([0.42, 0, 0.3 * side])
        layers.append((path + radii[:, None] * opening, 0.6 * radii, growth.lining))
    return [
        Part(HEAD, start, end, pair, colour)
        for points, sizes, colour in layers
        for (start, end), pair in zip(pairwise(points), pairwise(sizes), strict=True)
    ]
