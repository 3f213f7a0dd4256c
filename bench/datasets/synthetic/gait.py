"""Walking: where every bone is on any frame, in closed form, so that clips can be endless.

World axes are x to the picture's right, y up from the ground and z towards the camera.
"""

from dataclasses import dataclass

import numpy as np

from faunabench.bench.datasets.synthetic.body import (
    HEAD,
    LEG_IS_FRONT,
    TAIL_BONES,
    UP,
    Body,
    Skeleton,
)

# When each paw lands, in strides. A walk goes hind left, front left, hind right, front right.
FOOTFALLS = np.array([0.25, 0.75, 0.0, 0.5])
STANCE = 0.6  # the share of a stride that a paw spends on the ground
STRIDE = 1.05  # this and the next three in leg heights
STEP_HEIGHT = 0.13
CROUCH = 0.035
BOB = 0.014
SWING_FOLD = np.radians([65, 65, 30, 30])  # how far each foot trails in the air


@dataclass(frozen=True)
class Wave:
    """A sine wave, the source of all bounded variation."""

    amplitude: float
    period: float
    phase: float

    @classmethod
    def random(
        cls, rng: np.random.Generator, amplitude: float, periods: tuple[float, float]
    ) -> "Wave":
        """Draw a wave with a period in the given range and any phase."""
        return cls(amplitude, rng.uniform(*periods), rng.uniform(0, 2 * np.pi))

    def __call__(self, at: float) -> float:
        return self.amplitude * np.sin(2 * np.pi * at / self.period + self.phase)

    def sample(self, at: np.ndarray) -> np.ndarray:
        """Return the values at many places."""
        return self.amplitude * np.sin(2 * np.pi * at / self.period + self.phase)

    def slope(self, at: float) -> float:
        """Return the derivative."""
        rate = 2 * np.pi / self.period
        return self.amplitude * rate * np.cos(rate * at + self.phase)


@dataclass(frozen=True)
class Route:
    """The winding way that a group follows: `speed` units of x a frame, `facing` 1 or -1."""

    facing: int
    speed: float
    meander: Wave


@dataclass(frozen=True)
class Pose:
    """Bone b takes a resting point p to `rotations[b] @ p + shifts[b]`, in the world.

    Attributes:
        rotations: (B, 3, 3).
        shifts: (B, 3).
        ground: (3,) the point on the ground under the animal's middle.
        joints: The posed skeleton.
    """

    rotations: np.ndarray
    shifts: np.ndarray
    ground: np.ndarray
    joints: Skeleton


class Walker:
    """One animal that follows a route at an (x, z) offset, with its own rhythm and glances."""

    def __init__(
        self, body: Body, route: Route, offset: tuple[float, float], rng: np.random.Generator
    ) -> None:
        self.body, self.route, self.offset = body, route, offset
        self._height = min(body.species.legs.front, body.species.legs.hind)
        self._stride = STRIDE * self._height * rng.uniform(0.92, 1.05)
        self._footfalls = FOOTFALLS + rng.uniform()
        # In frames, and too gentle ever to turn the walk backwards.
        self._hurry = Wave.random(rng, 2.5, (36, 60))
        self._glance = Wave.random(rng, np.radians(28), (20, 38))
        self._nod = Wave.random(rng, np.radians(13), (16, 30))
        self._wag = Wave.random(rng, np.radians(16), (9, 16))
        self._rest_starts, rest_ends = body.rest.bones()
        self._rest_axes = _bone_axes(rest_ends - self._rest_starts, np.array([[0.0, 0.0, 1.0]]))

    def pose(self, frame: int) -> Pose:
        """Return the pose on a frame."""
        progress = self.route.speed * (frame + self._hurry(frame))
        ground, axes = self._place(progress)
        rest = self.body.rest

        cycle = progress / self._stride - self._footfalls
        # Each end of the body dips twice a stride, when its legs are furthest apart.
        sink = self._height * (CROUCH + BOB * np.cos(4 * np.pi * cycle))[:, None] * UP
        rump, chest = rest.spine[0] - sink[2], rest.spine[1] - sink[0]

        species = self.body.species
        nod = self._nod(frame)
        # Animals tend to look at whoever films them, which also shows the second eye.
        glance = self.route.facing * np.radians(58 - 0.6 * species.head.eye_angle)
        glance += self._glance(frame) - 0.5 * np.arcsin(axes[2, 0]) * self.route.facing
        neck = _direction(np.radians(species.neck.angle) + nod, 0.35 * glance)
        skull = chest + species.neck.length * neck
        gaze = _direction(np.radians(species.head.pitch) + 0.7 * nod, glance)

        paws = (self._paws(cycle) - ground) @ axes
        local = Skeleton(
            np.array([rump, chest, skull, skull + gaze]),
            _bend_legs(rest.legs, rest.legs[:, 0] - sink, paws, _swing(cycle)),
            self._tail(frame) - sink[2],
        )
        starts, ends = local.bones()
        rights = np.tile([0.0, 0.0, 1.0], (len(starts), 1))
        rights[HEAD] = _direction(0, glance + np.pi / 2)
        rotations = axes @ _bone_axes(ends - starts, rights) @ self._rest_axes.transpose(0, 2, 1)
        shifts = ground + starts @ axes.T - np.einsum("bij,bj->bi", rotations, self._rest_starts)
        joints = Skeleton(*(ground + c @ axes.T for c in (local.spine, local.legs, local.tail)))
        return Pose(rotations, shifts, ground, joints)

    def _place(self, progress: float) -> tuple[np.ndarray, np.ndarray]:
        """Return a point of the route, and the body's axes there as a matrix's columns."""
        route = self.route
        x, z = route.facing * progress + self.offset[0], route.meander(progress) + self.offset[1]
        heading = np.arctan2(route.meander.slope(progress), route.facing)
        cos, sin = np.cos(heading), np.sin(heading)
        return np.array([x, 0, z]), np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])

    def _paws(self, cycle: np.ndarray) -> np.ndarray:
        """Return the (4, 3) paws in the world: on a foothold, or on an arc to the next."""
        paws = np.empty((4, 3))
        for leg, swing in enumerate(_swing(cycle)):
            # A foothold is where the paw would rest as the body passes, in mid-stance.
            passing = np.floor(cycle[leg]) + self._footfalls[leg] + STANCE / 2
            places = [self._place((passing + step) * self._stride) for step in (0, 1)]
            last, coming = (at + axes @ self.body.rest.legs[leg, 3] for at, axes in places)
            paws[leg] = last + (coming - last) * (1 - np.cos(np.pi * swing)) / 2
            paws[leg, 1] += STEP_HEIGHT * self._height * np.sin(np.pi * swing)
        return paws

    def _tail(self, frame: int) -> np.ndarray:
        tail = self.body.species.tail
        joints = [self.body.rest.tail[0]]
        for bone in range(TAIL_BONES):
            along = bone / (TAIL_BONES - 1)
            # The wave reaches the tip late, like a whip's.
            wag = self._wag(frame - 3 * along) * (0.5 + along)
            angle = np.radians(tail.angle + tail.curl * along**1.5) + 0.7 * wag
            step = np.array([-np.cos(angle), np.sin(angle), wag])
            joints.append(joints[-1] + step * tail.length / TAIL_BONES / np.hypot(1, wag))
        return np.array(joints)


def _swing(cycle: np.ndarray) -> np.ndarray:
    """Return how far each paw is through its flight, from 0 (also when planted) to 1."""
    return np.maximum(cycle % 1 - STANCE, 0) / (1 - STANCE)


def _direction(pitch: float, yaw: float) -> np.ndarray:
    return np.array([np.cos(pitch) * np.cos(yaw), np.sin(pitch), np.cos(pitch) * np.sin(yaw)])


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _bone_axes(directions: np.ndarray, rights: np.ndarray) -> np.ndarray:
    """Return (B, 3, 3) orthonormal axes, as columns, the first of them along each bone."""
    along = _unit(directions)
    across = _unit(np.cross(rights, along))
    return np.stack([along, across, np.cross(along, across)], axis=-1)


def _bend_legs(
    rest: np.ndarray, tops: np.ndarray, paws: np.ndarray, swing: np.ndarray
) -> np.ndarray:
    """Return the (4, 4, 3) leg joints that join tops to paws, by inverse kinematics."""
    foot = rest[:, 2] - rest[:, 3]
    lean = np.arctan2(tops[:, 0] - paws[:, 0], tops[:, 1] - paws[:, 1])
    tilt = 0.8 * lean + SWING_FOLD * np.sin(np.pi * swing)
    cos, sin = np.cos(tilt), np.sin(tilt)
    ankles = paws + np.column_stack(
        [foot[:, 0] * cos + foot[:, 1] * sin, foot[:, 1] * cos - foot[:, 0] * sin, foot[:, 2]]
    )

    upper, lower = np.linalg.norm(np.diff(rest[:, :3], axis=1), axis=-1).T
    span = np.linalg.norm(ankles - tops, axis=-1)
    down = (ankles - tops) / span[:, None]
    # Beyond its reach a leg stretches a little, so that the paw need not slip.
    along = (span**2 + upper**2 - lower**2) / (2 * span)
    bulge = np.sqrt(np.maximum(upper**2 - along**2, 0)) * np.where(LEG_IS_FRONT, -1, 1)
    ahead = _unit(np.column_stack([-down[:, 1], down[:, 0], np.zeros(4)]))
    middles = tops + along[:, None] * down + bulge[:, None] * ahead
    return np.stack([tops, middles, ankles, paws], axis=1)
