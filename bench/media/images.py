"""Frames from image files."""

from collections.abc import Generator, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from natsort import natsorted, ns
from PIL import Image

from faunabench.bench.core import Frames, InputError, Size
from faunabench.bench.media.reader import Reader, refuse_oversize, stretch
from faunabench.bench.runtime.digests import digest_files, digest_values

IMAGE_SUFFIXES = (".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp")


def list_images(folder: Path) -> list[Path]:
    """A folder's images in natural order, without hidden files such as macOS's `._` copies."""
    images = sorted(
        path
        for path in folder.iterdir()
        if path.suffix.lower() in IMAGE_SUFFIXES and not path.name.startswith(".")
    )
    return natsorted(images, key=lambda path: path.stem, alg=ns.IGNORECASE)


def open_image(path: Path) -> Image.Image:
    """Open an image's header, having checked its size."""
    try:
        image = Image.open(path)
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"{path}: cannot be read as an image ({error})") from error
    refuse_oversize(image.size, path)
    return image


class ImageFrames(Reader):
    """One frame for each file, turned upright by its EXIF orientation."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.paths = list(paths)

    @cached_property
    def size(self) -> Size:
        height, width = _decode_image(self.paths[0]).shape[:2]
        return width, height

    @cached_property
    def key(self) -> str:
        return digest_files(self.paths)

    def __len__(self) -> int:
        return len(self.paths)

    def _decode(self, numbers: np.ndarray, size: Size) -> Generator[np.ndarray, None, None]:
        for number in numbers:
            picture = _decode_image(self.paths[number])
            height, width = picture.shape[:2]
            if (width, height) != self.size:
                raise InputError(
                    f"{self.paths[number]} is {width}×{height} pixels, "
                    f"but {self.paths[0].name} is {self.size[0]}×{self.size[1]}"
                )
            yield stretch(picture, size)


class NumberedFrames(Frames):
    """Pictures taken from a video, under their (ascending) numbers in it."""

    def __init__(self, pictures: Frames, numbers: np.ndarray) -> None:
        self._pictures, self._numbers = pictures, numbers

    @property
    def size(self) -> Size:
        return self._pictures.size

    @property
    def key(self) -> str:
        return digest_values(self._pictures.key, self._numbers)

    @property
    def numbers(self) -> np.ndarray:
        return self._numbers

    def __len__(self) -> int:
        return int(self._numbers[-1]) + 1

    def _read(self, numbers: np.ndarray, size: Size) -> Iterator[np.ndarray]:
        positions = np.searchsorted(self._numbers, numbers)
        for absent in numbers[self._numbers[positions] != numbers][:1]:
            raise IndexError(f"there is no picture of frame {absent}")
        return self._pictures.read(positions, size)


def _decode_image(path: Path) -> np.ndarray:
    open_image(path).close()
    # cv2.imread cannot open non-ASCII paths on Windows.
    picture = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR_RGB)
    if picture is None:
        raise InputError(f"{path}: the image is damaged")
    return picture
