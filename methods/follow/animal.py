"""One animal, followed away from one prompted frame through the three stages."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import torch
from torch.nn import functional

from faunabench.methods.backbones.interface import Backbone
from faunabench.methods.follow.certainty import certainty
from faunabench.methods.follow.keypoints import KeypointMatcher, describe
from faunabench.methods.follow.locator import Locator
from faunabench.methods.follow.pose import Pose
from faunabench.methods.follow.settings import Settings
from faunabench.methods.follow.sights import Sight
from faunabench.methods.follow.steadying import Steadier, Step
from faunabench.methods.follow.template import Template

_WRONG_ANIMAL = 0.6  # body lengths between marks and tracked points
_OLD_DESCRIPTOR_WEIGHT = 0.5


@dataclass(frozen=True, eq=False)
class Frame:
    """A picture, with the grey copy that all animals share."""

    number: int
    picture: np.ndarray

    @cached_property
    def grey(self) -> np.ndarray:
        return cv2.cvtColor(self.picture, cv2.COLOR_RGB2GRAY)


@dataclass(frozen=True, eq=False)
class Anchor:
    """All of an animal's K keypoints on a prompted frame.

    Attributes:
        points: (K, 2), NaN for those that are neither marked here nor tracked to here.
        marked: (K,) those that the user marked here.
        trusted: (K,) those, and the tracked ones that are in view.
        descriptors: (K, channels) from other prompted frames, zero where there is none.
        angle: Of the crops from which the descriptors came.
    """

    points: np.ndarray
    marked: np.ndarray
    trusted: np.ndarray
    descriptors: torch.Tensor | None = None
    angle: float = 0.0

    @classmethod
    def from_marks(cls, points: np.ndarray) -> "Anchor":
        """An anchor that knows nothing of other frames."""
        marked = np.isfinite(points).all(axis=1)
        return cls(points, marked, marked)


class Animal:
    """Holds its latest answer for the keypoints in `known`.

    Attributes:
        known: Indices of the keypoints that are being followed.
    """

    def __init__(
        self,
        backbone: Backbone,
        settings: Settings,
        frame: Frame,
        anchor: Anchor,
        others: np.ndarray,
    ) -> None:
        """`others` are (M, 2) points on other animals in this frame."""
        self.known = np.flatnonzero(np.isfinite(anchor.points).all(axis=1))
        points, trusted = anchor.points[self.known], anchor.trusted[self.known]
        template = Template(
            backbone, settings, frame.picture, points[trusted], others, anchor.angle
        )
        first = template.views[0]
        descriptors = describe(template, points) * first.tensor(anchor.marked[self.known, None])
        if anchor.descriptors is not None:
            descriptors += _OLD_DESCRIPTOR_WEIGHT * anchor.descriptors[self.known]
        descriptors = functional.normalize(descriptors, dim=1)

        self.locator = Locator(backbone, settings, template, frame.picture)
        self._matcher = KeypointMatcher(settings, template, points, trusted, descriptors)
        self._steadier = Steadier(frame.grey, first.crop, points) if settings.steady else None
        self._size, self._angle = template.size, anchor.angle
        self.step, self.confidence, self.visible = Step.alone(points), 0.5 * trusted, trusted

    def advance(self, frame: Frame, planned: Sight, rivals: Sequence[Pose]) -> None:
        """Move on to the next frame, given the sight of the crop that the locator planned."""
        sighting = self.locator.locate(frame.picture, planned, rivals)
        placement = self._matcher.match(sighting)
        confidence, visible = certainty(placement.evidence, sighting.quality)
        crop = sighting.sight.crop
        if self._steadier:
            self.step = self._steadier.step(frame.grey, crop, placement.points, confidence)
        else:
            self.step = Step.alone(placement.points)
        size = frame.picture.shape[1::-1]
        in_frame = ((self.step.points > -1) & (self.step.points < size)).all(axis=1)
        self.confidence, self.visible = confidence * in_frame, visible & in_frame
        self._angle = crop.angle

    def complete(self, anchor: Anchor) -> Anchor:
        """Fill in what an anchor on the latest frame lacks, so that one mark is a whole prompt."""
        tracked = np.full_like(anchor.points, np.nan)
        tracked[self.known] = self.step.points
        in_view = np.zeros_like(anchor.trusted)
        in_view[self.known] = self.visible
        offsets = (anchor.points - tracked)[anchor.marked & np.isfinite(tracked[:, 0])]
        if len(offsets):
            shift = np.median(offsets, axis=0)
            if np.hypot(*shift) > _WRONG_ANIMAL * self._size * self.locator.pose.scale:
                tracked += shift

        descriptors = self._matcher.descriptors
        carried = descriptors.new_zeros(len(tracked), descriptors.shape[1])
        if anchor.descriptors is not None:
            carried += anchor.descriptors
        carried[self.known] = descriptors
        lacking = np.isnan(anchor.points[:, 0])
        points = np.where(lacking[:, None], tracked, anchor.points)
        trusted = np.where(lacking, in_view, anchor.trusted)
        return Anchor(points, anchor.marked, trusted, carried, self._angle)
