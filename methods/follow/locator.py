"""Keeping a crop on one animal, and finding the animal again when it is lost."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from faunabench.methods.backbones.interface import Backbone
from faunabench.methods.follow.crops import Crop, crop_around
from faunabench.methods.follow.pose import Matches, Pose, fit_pose
from faunabench.methods.follow.settings import Settings
from faunabench.methods.follow.sights import Sight, look
from faunabench.methods.follow.template import MARGIN, Template

# Cosines below and above which a match counts for nothing and in full.
_UNLIKE, _ALIKE = 0.3, 0.8
# In body lengths.
_LIMB_SWING = 0.25
_USUAL_REACH, _SEARCH_REACH = 0.5, 3.0
_JUMP = 0.4
_CALM, _WIDEST = 0.03, 0.2
_DRIFT_PER_FRAME = 0.015
# Shares of the usual quality.
_DOUBTFUL, _ABSENT = 0.55, 0.22

_COVERED = 0.85
_SEARCH_GAIN = 1.3
_EAGER_SEARCHES, _SEARCH_PERIOD = 3, 3
_TURNED, _TURN_PERIOD = np.radians(30), 8
_MOMENTUM = 0.7
_CALMING = 0.8


@dataclass(frozen=True, eq=False)
class Sighting:
    """The animal in one sight.

    Attributes:
        own: (N,) from 0 to 1, how far each cell belongs to it.
        quality: How much of it is recognised, 1 being as much as on the prompted frame.
        likeness: The mean cosine of its cells with the template's.
    """

    sight: Sight
    pose: Pose
    own: np.ndarray
    quality: float
    likeness: float

    @property
    def outline(self) -> np.ndarray:
        """(M, 2) its cells, from its centre."""
        return self.sight.crop.positions[self.own > 0.3] - self.pose.centre


class Locator:
    """Follows one animal away from its template's frame.

    Attributes:
        pose: Where it was last seen.
    """

    def __init__(
        self, backbone: Backbone, settings: Settings, template: Template, picture: np.ndarray
    ) -> None:
        self._backbone, self._settings, self._template = backbone, settings, template
        self.pose = Pose(np.eye(2), template.centre)
        self._velocity = np.zeros(2)
        self._unrest = 0.0
        self._sure_scale = 1.0
        self._outline = template.body
        self._usual_quality = 0.8
        self._aligned = template.angle != 0
        self._frames_since_turn_trial = _TURN_PERIOD
        self._doubtful_frames = self._searches = 0
        self._last_clear_view = picture, self.pose
        self._bystanders: list[Pose] = []

    def plan(self, steps: int) -> Crop:
        """The crop for the frame that many steps ahead."""
        pose = self.pose.moved(steps * self._velocity)
        return self._crop(pose, self._outline, self._aligned, (steps - 1) * _DRIFT_PER_FRAME)

    def locate(self, picture: np.ndarray, planned: Sight, rivals: Sequence[Pose]) -> Sighting:
        """Find the animal on the next frame, looking again if the planned crop missed it."""
        expected = self.pose.moved(self._velocity)
        best = self._recognise(planned, expected, rivals)
        self._unrest *= _CALMING
        self._note_surprise(expected, best)
        best = self._centred(picture, best, rivals)
        if self._settings.search and best.quality < _DOUBTFUL * self._usual_quality:
            best = self._search(picture, best, rivals)
        if self._settings.turn and best.quality >= _ABSENT * self._usual_quality:
            best = self._try_turning(picture, best, rivals)
        self._note_surprise(expected, best)
        self._remember(picture, best)
        return best

    @property
    def _length(self) -> float:
        return self._template.size * self.pose.scale

    def _crop(self, pose: Pose, outline: np.ndarray, aligned: bool, slack: float = 0) -> Crop:
        template = self._template
        # The template's own shape keeps hidden parts in the crop, ready for their return.
        body = np.concatenate([pose(template.body), outline + pose.centre])
        angle = template.angle + pose.heading(template.axis) if aligned else 0.0
        margin = (MARGIN + self._unrest + slack) * template.size * pose.scale
        return crop_around(body, margin, self._settings.patches, angle)

    def _note_surprise(self, expected: Pose, sighting: Sighting) -> None:
        """Widen the next crops by as much as the animal has just strayed."""
        body = self._template.body
        strayed = np.hypot(*(sighting.pose(body) - expected(body)).T).mean() / self._length
        self._unrest = min(max(self._unrest, strayed - _CALM), _WIDEST)

    def _match(self, sight: Sight, reference: Sight) -> Matches:
        best = (sight.features @ reference.features.T).max(dim=1)
        cosines, sources = best.values.cpu().numpy(), best.indices.cpu().numpy()
        goodness = ((cosines - _UNLIKE) / (_ALIKE - _UNLIKE)).clip(0, 1).astype(float)
        return Matches(
            sight.crop.positions,
            reference.crop.positions[sources] - self._template.centre,
            cosines,
            goodness * self._template.share_of_body(reference)[sources],
        )

    def _recognise(self, sight: Sight, expected: Pose, rivals: Sequence[Pose]) -> Sighting:
        template = self._template
        matches = self._match(sight, template.views[0])
        pose = fit_pose(matches, expected, template.size, _USUAL_REACH, rivals)
        own = matches.agreeing(pose, _LIMB_SWING * template.size * pose.scale)
        likeness = own @ matches.similarities / max(own.sum(), 1e-6)
        zoom = template.views[0].crop.cell * pose.scale / sight.crop.cell
        quality = own.sum() / (template.body_weights.sum() * zoom**2)
        return Sighting(sight, pose, own, quality, likeness)

    def _look_at(
        self, picture: np.ndarray, crop: Crop, expected: Pose, rivals: Sequence[Pose]
    ) -> Sighting:
        return self._recognise(look(self._backbone, [(picture, crop)])[0], expected, rivals)

    def _centred(self, picture: np.ndarray, best: Sighting, rivals: Sequence[Pose]) -> Sighting:
        for _ in range(2):
            body = best.pose(self._template.body)
            outside = ((body < 0) | (body >= picture.shape[1::-1])).any(axis=1)
            covered = (best.sight.crop.covers(body) | outside).mean()
            if covered >= _COVERED or best.quality < _ABSENT * self._usual_quality / 2:
                break
            crop = self._crop(best.pose, best.outline, self._aligned)
            again = self._look_at(picture, crop, best.pose, rivals)
            if again.quality < 0.9 * best.quality:
                break
            best = again
        return best

    def _search(self, picture: np.ndarray, best: Sighting, rivals: Sequence[Pose]) -> Sighting:
        """Survey the frame, or the next part of a large one, and check the best place closely."""
        if self._doubtful_frames >= _EAGER_SEARCHES and self._doubtful_frames % _SEARCH_PERIOD:
            return best
        template = self._template
        crops = template.survey_crops(self.pose.centre, self.pose.scale)
        (wide,) = look(self._backbone, [(picture, crops[self._searches % len(crops)])])
        self._searches += 1
        matches = self._match(wide, template.survey)
        self._bystanders = [
            fit_pose(matches, pose, template.size, _USUAL_REACH)
            if wide.crop.covers(pose.centre[None])[0]
            else pose
            for pose in self._bystanders
        ]
        rivals = [*rivals, *self._bystanders]
        rough = fit_pose(matches, self.pose, template.size, _SEARCH_REACH, rivals)
        crop = self._crop(rough, template.body[:0], self._aligned)
        found = self._centred(picture, self._look_at(picture, crop, rough, rivals), rivals)
        least = max(_SEARCH_GAIN * best.quality, _ABSENT * self._usual_quality)
        if found.quality < least or self._is_another(found, rivals):
            return best
        return found

    def _is_another(self, found: Sighting, rivals: Sequence[Pose]) -> bool:
        """Whether an animal found far away is a known one, or was there while ours was here."""
        apart = _JUMP * self._length
        if found.pose.distance(self.pose) < apart:
            return False
        if any(found.pose.distance(rival) < apart for rival in rivals):
            return True
        picture, ours = self._last_clear_view
        before = self._look_at(picture, found.sight.crop, found.pose, [ours])
        if before.quality < 0.6 * found.quality or before.pose.distance(ours) < apart:
            return False
        self._bystanders.append(found.pose)
        return True

    def _try_turning(self, picture: np.ndarray, best: Sighting, rivals: Sequence[Pose]) -> Sighting:
        """From above, an animal matches best in a crop that turns with it; from the side, not."""

        def with_crop(aligned: bool) -> Sighting:
            crop = self._crop(best.pose, best.outline, aligned)
            other = self._look_at(picture, crop, best.pose, rivals)
            return other if other.likeness > best.likeness else best

        angle = self._template.angle + best.pose.heading(self._template.axis)
        if self._aligned and _differ(angle, best.sight.crop.angle):
            best = with_crop(aligned=True)
        self._frames_since_turn_trial += 1
        if _differ(angle, 0) and self._frames_since_turn_trial >= _TURN_PERIOD:
            self._frames_since_turn_trial = 0
            chosen = with_crop(not self._aligned)
            self._aligned ^= chosen is not best
            return chosen
        return best

    def _remember(self, picture: np.ndarray, sighting: Sighting) -> None:
        share = sighting.quality / self._usual_quality
        if share < _DOUBTFUL:
            self._doubtful_frames += 1
        else:
            self._doubtful_frames = self._searches = 0
            self._last_clear_view, self._bystanders = (picture, sighting.pose), []
            self._usual_quality = max(0.9 * self._usual_quality + 0.1 * sighting.quality, 0.5)
        if share < _ABSENT:
            self._velocity = self._velocity / 2
            return
        jumped = sighting.pose.distance(self.pose) > _JUMP * self._length
        self._velocity = (sighting.pose.centre - self.pose.centre) * (0 if jumped else _MOMENTUM)
        # Among look-alikes a doubtful pose tends to grow until it spans two of them.
        fitted = sighting.pose.scale
        trust = np.clip((share - _DOUBTFUL) / (1 - _DOUBTFUL), 0.02, 1)
        self._sure_scale *= (fitted / self._sure_scale) ** (trust / 2)
        self.pose = sighting.pose.scaled_to(np.sqrt(fitted * self._sure_scale))
        self._outline = sighting.outline


def _differ(first: float, second: float) -> bool:
    return np.cos(first - second) < np.cos(_TURNED)
