"""`bench data export`: a dataset's frames and prompts, without the answers."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import cv2
import numpy as np

from faunabench.bench.core import Frames, InputError, Task
from faunabench.bench.formats.coco_results import describe_images, picture_name
from faunabench.bench.formats.predictions_csv import COLUMNS
from faunabench.bench.formats.prompt_csv import write_prompt
from faunabench.bench.formats.tables import write_rows
from faunabench.bench.runtime.files import atomic_path, file_name, write_json
from faunabench.bench.runtime.progress import SILENT, Advance, Progress
from faunabench.bench.workflows.boards import choose_one_board, outlines


def export_dataset(
    dataset: str | Path,
    out: str | Path,
    *,
    protocol: str = "standard",
    reference: str = "first",
    split: str | None = None,
    limit: int | None = None,
    pictures: bool = True,
    trust_predictions: bool = False,
    progress: Progress = SILENT,
) -> Path:
    """Write all that a tracker is given. The arguments not listed here are those of `run`.

    Args:
        out: A new or empty folder.
        pictures: Whether to write the frames, as PNG files.
    """
    folder = Path(out).resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{out} exists and is not an empty folder; name another")
    evaluator = choose_one_board(
        dataset, protocol, reference, split, limit, progress, trust_predictions
    )
    tasks = evaluator.tasks
    places = {clip: f"clips/{file_name(clip)}" for clip in tasks}
    total = sum(len(task.frames.numbers) for task in tasks.values())
    # Built inside the folder, which may be the working directory and so cannot be replaced.
    with atomic_path(folder / "clips") as scratch, progress.stage("Exporting", total) as advance:
        for clip, task in tasks.items():
            write_prompt(scratch / file_name(clip) / "prompt.csv", task.prompt)
            if pictures:
                _write_pictures(scratch / file_name(clip), task.frames, advance)
    write_json(folder / "images.json", describe_images(outlines(evaluator.dataset), tasks, places))
    write_rows(folder / "template.csv", COLUMNS, _blank_answers(tasks))
    return Path(out)


def _write_pictures(folder: Path, frames: Frames, advance: Advance) -> None:
    for number, picture in zip(frames.numbers.tolist(), frames, strict=True):
        encoded = cv2.imencode(".png", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1]
        encoded.tofile(folder / picture_name(number))
        advance(1)


def _blank_answers(tasks: Mapping[str, Task]) -> Iterator[tuple[str | int, ...]]:
    """Every prompted point on every wanted frame, so that nothing tells which are visible."""
    for clip, task in tasks.items():
        prompt = task.prompt
        asked = np.argwhere(prompt.marked.any(axis=0))
        for frame in task.wanted_frames.tolist():
            for animal, keypoint in asked:
                yield clip, frame, prompt.individuals[animal], prompt.keypoints[keypoint], "", ""
