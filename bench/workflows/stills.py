"""The viewer's footage: one small picture for each frame, shared by all methods and boards."""

import shutil
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import cv2

from faunabench.bench.core import Frames, InputError, shrink_to_fit
from faunabench.bench.runtime.files import atomic_path
from faunabench.bench.scoring.evaluator import Evaluator
from faunabench.bench.scoring.findings import Analysis

MEDIA = "media"
_LONGEST_SIDE, _QUALITY = 640, 75


class Stills:
    """The pictures that a site needs, by their paths from the site's folder.

    Attributes:
        public: Those within it.
        private: Those in `media` beside it, by their names there.
    """

    def __init__(self, *, publish: bool) -> None:
        self._publish = publish
        self.public: dict[str, tuple[Frames, int]] = {}
        self.private: dict[str, tuple[Frames, int]] = {}

    def illustrate(self, analysis: Analysis, evaluator: Evaluator) -> Analysis:
        """The analysis with the addresses of its pictures, which are noted for `write`."""
        public, clips = self._publish or evaluator.dataset.record.synthetic, []
        for clip in analysis.reel.clips:
            frames, addresses = evaluator.trials[clip.trial].clip.frames, []
            for number in clip.frames:
                name = f"{frames.picture_key(number)[:20]}.jpg"
                if public:
                    self.public[f"{MEDIA}/{name}"] = frames, number
                else:
                    self.private[name] = frames, number
                addresses.append(f"{'../' * (not public)}{MEDIA}/{name}")
            clips.append(replace(clip, pictures=addresses))
        return replace(analysis, reel=replace(analysis.reel, clips=clips))

    def write(self, site: Path) -> None:
        """Store those that are not there yet, taking any that lie in the other place."""
        places = site / MEDIA, site.parent / MEDIA
        wanted = {site / name: each for name, each in self.public.items()}
        wanted |= {places[1] / name: each for name, each in self.private.items()}
        lacking: dict[Frames, list[tuple[int, Path]]] = defaultdict(list)
        for path, (frames, number) in wanted.items():
            if path.exists():
                continue
            if copies := [each / path.name for each in places if (each / path.name).exists()]:
                with atomic_path(path) as scratch:
                    shutil.copyfile(copies[0], scratch)
            else:
                lacking[frames].append((number, path))
        for frames, pictures in lacking.items():
            _encode(frames, *zip(*sorted(pictures), strict=True))


def _encode(frames: Frames, numbers: Iterable[int], paths: Iterable[Path]) -> None:
    size = shrink_to_fit(frames.size, _LONGEST_SIDE)
    try:
        for picture, path in zip(frames.read(list(numbers), size), paths, strict=True):
            bgr = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
            with atomic_path(path) as scratch:
                cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])[1].tofile(scratch)
    except InputError:
        # A damaged picture must not cost the leaderboard; the viewer draws the skeletons alone.
        return
