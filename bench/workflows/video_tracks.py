"""What `faunabench.track` returns."""

from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING

import numpy as np

from faunabench.bench.core import Prompt, Tracks

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class VideoTracks(Tracks):
    """Tracks that know their animals' and keypoints' names, which are the prompt's."""

    prompt: Prompt

    def take(self, rows: np.ndarray) -> "VideoTracks":
        return replace(
            self, **{each.name: getattr(self, each.name)[rows] for each in fields(Tracks)}
        )

    def to_dataframe(self) -> "pd.DataFrame":
        """A row for every frame, animal and keypoint, with the columns of the tracks CSV."""
        from faunabench.bench.execution.store import tracks_table

        return tracks_table(self, self.prompt).to_pandas()
