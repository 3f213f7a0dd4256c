"""A perspective camera that follows the animals loosely, as a hand-held one would."""

from dataclasses import dataclass

import numpy as np

from faunabench.bench.datasets.synthetic.gait import Route, Wave

DISTANCE = 8.0  # from the camera to the plane z = 0, in body units
# The scene is composed on a 3:2 stage; a frame of another shape shows more around it.
STAGE_ASPECT = 1.5
# These are in stage widths.
FEET_BELOW_CENTRE = 0.195
FEET_BELOW_HORIZON = 0.28
SHAKE = 0.004


def stage_width(size: tuple[int, int]) -> float:
    """Return the width in pixels of the stage that fits a (width, height) frame."""
    return min(size[0], STAGE_ASPECT * size[1])


@dataclass(frozen=True)
class View:
    """The camera on one frame.

    Attributes:
        x: The camera's position along the world's x axis.
        height: Its height above the ground.
        lens: (3, 3) affine map to pixels from (right, down) on a plane one unit ahead.
        focal: Pixels per unit on that plane.
        size: The frame's width and height.
    """

    x: float
    height: float
    lens: np.ndarray
    focal: float
    size: tuple[int, int]

    def billboard(self, x: float, z: float) -> np.ndarray:
        """Return the (3, 3) map to pixels from an upright plane with its origin on the ground."""
        distance = DISTANCE - z
        plane = np.array([[1, 0, x - self.x], [0, -1, self.height], [0, 0, distance]])
        return self.lens @ plane / distance

    def ground(self, origin: float) -> np.ndarray:
        """Return the (3, 3) homography to pixels from (x - origin, z) on the ground."""
        return self.lens @ np.array(
            [[1, 0, origin - self.x], [0, 0, self.height], [0, -1, DISTANCE]]
        )

    def around(self, point: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        """Linearise the projection at a point on the ground, where spheres then stay round.

        Returns:
            A (3, 3) matrix and a (3,) shift that take world points to (x, y, nearness), all
            in pixels, and the pixels per unit there.
        """
        distance = DISTANCE - point[2]
        aside, above = (point[0] - self.x) / distance, self.height / distance
        matrix = np.array([[1, 0, aside], [0, -1, above], [-aside, above, 1]]) / distance
        matrix[:2] = self.lens[:2, :2] @ matrix[:2]
        matrix[2] *= self.focal
        pixel = self.lens @ (aside, above, 1)
        return matrix, np.array([*pixel[:2], 0]) - matrix @ point, self.focal / distance

    def reach(self, z: float) -> float:
        """Return a bound on how far to either side the camera sees at a depth."""
        return 0.55 * (self.size[0] + 0.1 * self.size[1]) * (DISTANCE - z) / self.focal


class Camera:
    """Pans with a route, drifting ahead and behind, while zooming, rolling and shaking."""

    def __init__(self, route: Route, scale: float, drift: float, rng: np.random.Generator) -> None:
        """Show a body unit as `scale` stage widths, and drift by `drift` stage widths."""
        self.route, self.scale = route, scale
        # Starting off-centre and on the move makes even a short clip cross the picture.
        phase = rng.uniform(-1.1, -0.3) + np.pi * rng.integers(2)
        self._drift = Wave(drift / scale, rng.uniform(34, 46), phase)
        self._tilt = Wave.random(rng, 0.03, (22, 40))
        self._zoom = Wave.random(rng, rng.uniform(0.04, 0.1), (30, 60))
        self._roll = Wave.random(rng, np.radians(rng.uniform(0.5, 3)), (20, 45))
        self._shake = [Wave.random(rng, SHAKE, (3, 7)) for _ in "xy"]

    def view(self, frame: int, size: tuple[int, int]) -> View:
        """Return the view on a frame of the given width and height."""
        stage = stage_width(size)
        zoom = 1 + self._zoom(frame)
        focal = stage * self.scale * DISTANCE * zoom
        horizon = FEET_BELOW_CENTRE - FEET_BELOW_HORIZON * zoom + self._tilt(frame)
        roll = self._roll(frame)
        cos, sin = focal * np.cos(roll), focal * np.sin(roll)
        lens = np.array(
            [
                [cos, -sin, (size[0] - 1) / 2 + stage * self._shake[0](frame)],
                [sin, cos, (size[1] - 1) / 2 + stage * (horizon + self._shake[1](frame))],
                [0, 0, 1],
            ]
        )
        x = self.route.facing * self.route.speed * frame + self._drift(frame)
        return View(x, FEET_BELOW_HORIZON / self.scale, lens, focal, size)
