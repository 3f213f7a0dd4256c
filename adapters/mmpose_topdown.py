"""MMPose's top-down estimators, which find a fixed skeleton in each animal's box."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import mmpose
import numpy as np
from mmpose.apis import inference_topdown, init_model

from faunabench.bench.core import InputError, Task, Tracks
from faunabench.bench.runtime.checkpoints import load_strictly
from faunabench.bench.runtime.devices import Compute


class TopDown:
    """Looks at each frame alone, and ignores the prompt's positions.

    Args:
        config: A config file, or the path of one among those that MMPose ships.
        visible_from: The score from which a point is reported as visible.
    """

    def __init__(self, weights: Path, compute: Compute, config: str, visible_from: float) -> None:
        package = Path(mmpose.__file__).parent
        folders = Path(), package / ".mim" / "configs", package.parent / "configs"
        file = next((each / config for each in folders if (each / config).is_file()), None)
        if file is None:
            raise InputError(f"the config {config} is neither a file nor one of MMPose's own")
        with warnings.catch_warnings():
            # It warns of having no checkpoint, which we load ourselves since it is not strict.
            warnings.simplefilter("ignore")
            self.model = init_model(str(file), None, device=compute.device)
        load_strictly(self.model, weights)
        names = self.model.dataset_meta["keypoint_id2name"]
        self._keypoints = tuple(names[index] for index in range(len(names)))
        self._visible_from = visible_from

    def track(self, task: Task) -> Iterator[Tracks]:
        if task.prompt.keypoints != self._keypoints:
            raise InputError(
                f"the config has another skeleton; in the method's record write "
                f"`needs: {{keypoints: {list(self._keypoints)}}}`"
            )
        assert task.boxes
        boxed = np.isfinite(task.boxes.corners).all(axis=-1)
        # Given no box, MMPose would look at the whole picture.
        numbers = task.wanted_frames[boxed[task.wanted_frames].any(axis=1)]
        for number, picture in zip(numbers, task.frames.read(numbers), strict=True):
            animals = np.flatnonzero(boxed[number])
            boxes = task.boxes.corners[number, animals].astype(np.float32)
            results = inference_topdown(
                self.model, np.ascontiguousarray(picture[..., ::-1]), boxes, bbox_format="xyxy"
            )
            tracks = Tracks.unanswered([number], *task.prompt.shape)
            for animal, result in zip(animals, results, strict=True):
                scores = result.pred_instances.keypoint_scores[0]
                tracks.points[0, animal] = result.pred_instances.keypoints[0]
                tracks.confidence[0, animal] = scores.clip(0, 1)
                tracks.visible[0, animal] = scores >= self._visible_from
            yield tracks
