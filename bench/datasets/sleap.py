"""A SLEAP file, with its videos or with the pictures that a package embeds."""

import io
from collections.abc import Generator
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from faunabench.bench.core import InputError, Size
from faunabench.bench.datasets.clips import Dataset
from faunabench.bench.datasets.moved_files import Surroundings
from faunabench.bench.datasets.recordings import (
    Recording,
    Request,
    build_dataset,
    refuse_predictions,
    with_images,
)
from faunabench.bench.formats import hdf5
from faunabench.bench.formats.poses import PoseTable
from faunabench.bench.formats.problems import Problem
from faunabench.bench.formats.sleap_labels import read_sleap
from faunabench.bench.media.reader import Reader, refuse_oversize, stretch
from faunabench.bench.runtime.digests import digest_files, digest_values

_KIND = "a SLEAP package"


def sleap_files(source: Path) -> list[Path]:
    """The file, or those in the folder."""
    files = [source] if source.is_file() else sorted(source.glob("[!.]*"))
    return [each for each in files if each.suffix.lower() == ".slp"]


def read_file(source: Path, request: Request) -> Dataset:
    """One clip for each video."""
    file, *others = files = sleap_files(source)
    if others:
        raise InputError(f"{source} is not one dataset; name one of {', '.join(map(str, files))}")
    videos = read_sleap(file)
    tables = [each.everything if request.trust_predictions else each.labels for each in videos]
    if not any(tables):
        raise refuse_predictions(file)
    around = Surroundings(file.parent)
    found = around.find_each([each.everything.video_path for each in videos])
    recordings: list[Recording] = []
    problems: list[Problem] = []
    for video, table, paths in zip(videos, tables, found, strict=True):
        if table and video.embedded:
            recordings.append(_embedded(table, video.embedded, paths))
        elif table:
            images = [
                only[0] if len(only) == 1 else None for only in around.find_each(table.images)
            ]
            recordings.append(with_images(table, images, paths, problems))
    notes = [
        f"{each.everything.video} is labelled on over 1,000 frames in a row and no point is marked "
        "complete, so its labels may be converted predictions."
        for each in videos
        if each.converted
    ]
    if not request.trust_predictions and any(each.everything.predicted for each in videos):
        notes.append("The file's predicted instances are not used.")
    return build_dataset(request, source, recordings, problems, notes)


def _embedded(table: PoseTable, array: str, videos: list[Path]) -> Recording:
    with hdf5.reading(table.file, _KIND) as file:
        numbers = hdf5.load(file[array].parent["frame_numbers"]).tolist()
    places = {number: place for place, number in enumerate(numbers)}
    rows = np.flatnonzero(np.isin(table.frames, numbers))
    if not rows.size:
        return Recording(table, None, videos)
    pictures = _EmbeddedFrames(table.file, array, len(numbers))
    chosen = [places[number] for number in table.frames[rows].tolist()]
    return Recording(table.take(rows), pictures.select(chosen), videos)


class _EmbeddedFrames(Reader):
    """The encoded images in one of a package's arrays."""

    def __init__(self, path: Path, array: str, count: int) -> None:
        self._path, self._array, self._count = path, array, count

    @cached_property
    def size(self) -> Size:
        height, width = self._picture(0).shape[:2]
        return width, height

    @cached_property
    def key(self) -> str:
        return digest_values(digest_files([self._path]), self._array)

    def __len__(self) -> int:
        return self._count

    def _decode(self, numbers: np.ndarray, size: Size) -> Generator[np.ndarray, None, None]:
        return (stretch(self._picture(number), size) for number in numbers)

    def _picture(self, number: int) -> np.ndarray:
        with hdf5.reading(self._path, _KIND) as file:
            array = file[self._array]
            if array.ndim == 4:
                refuse_oversize((array.shape[2], array.shape[1]), self._path)
            stored, order = array[number], array.attrs.get("channel_order")
            if stored.ndim != 3:
                self._check_header(stored)
        if stored.ndim == 3:
            return np.ascontiguousarray(np.broadcast_to(stored, (*stored.shape[:2], 3)), np.uint8)
        # Older packages gave RGB pictures to OpenCV's encoder as they were.
        flag = cv2.IMREAD_COLOR_RGB if order == "RGB" else cv2.IMREAD_COLOR
        if (picture := cv2.imdecode(stored.view(np.uint8), flag)) is None:
            raise InputError(f"{self._path}: picture {number} of {self._array} is damaged")
        return picture

    def _check_header(self, encoded: np.ndarray) -> None:
        try:
            with Image.open(io.BytesIO(encoded.tobytes())) as image:
                refuse_oversize(image.size, self._path)
        except Image.DecompressionBombError as error:
            raise InputError(f"{self._path}: a picture is over the limit ({error})") from error
