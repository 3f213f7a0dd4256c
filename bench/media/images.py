"""Frames from image files."""

from collections.abc import Generator, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from natsort import natsorted, ns
from PIL import ExifTags, Image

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


def upright_size(path: Path) -> Size:
    """The size of an image as it is decoded. For most JPEG files the header is enough."""
    with open_image(path) as image:
        if image.format == "JPEG" and image.getexif().get(ExifTags.Base.Orientation, 1) == 1:
            return image.size
    height, width = _decode_image(path).shape[:2]
    return width, height


def is_intact(path: Path) -> bool:
    """Whether an image decodes to its end. OpenCV may fill in the rest of one that is cut short."""
    with open_image(path) as image:
        image.draft(None, (1, 1))
        try:
            image.load()
        except (OSError, SyntaxError, ValueError):
            return False
    return True


class ImageFrames(Reader):
    """One frame for each file, turned upright by its EXIF orientation.

    Attributes:
        labelled_size: The size that the labels state, if they do. Any other is refused.
    """

    def __init__(self, paths: Sequence[Path], labelled_size: Size | None = None) -> None:
        self.paths = list(paths)
        self.labelled_size = labelled_size

    @cached_property
    def size(self) -> Size:
        size = upright_size(self.paths[0])
        if self.labelled_size and self.labelled_size != size:
            raise InputError(
                f"{self.paths[0]} is {size[0]}×{size[1]} pixels, but its labels are for "
                f"{self.labelled_size[0]}×{self.labelled_size[1]}. Use the pictures that were "
                "labelled, or correct width and height in the labels."
            )
        return size

    @cached_property
    def key(self) -> str:
        return digest_files(self.paths)

    def picture_key(self, number: int) -> str:
        return digest_files([self.paths[number]])

    def __len__(self) -> int:
        return len(self.paths)

    def check_sizes(self) -> None:
        """Find an image of another size from the headers, rather than hours into the work."""
        for path in self.paths:
            with open_image(path) as image:
                if image.size != self.size:  # It may yet be turned by its EXIF orientation.
                    self._check_size(path, upright_size(path))

    def _decode(self, numbers: np.ndarray, size: Size) -> Generator[np.ndarray, None, None]:
        for number in numbers:
            picture = _decode_image(self.paths[number])
            self._check_size(self.paths[number], (picture.shape[1], picture.shape[0]))
            yield stretch(picture, size)

    def _check_size(self, path: Path, size: Size) -> None:
        if size != self.size:
            raise InputError(
                f"{path} is {size[0]}×{size[1]} pixels, "
                f"but {self.paths[0].name} is {self.size[0]}×{self.size[1]}"
            )


class NumberedFrames(Frames):
    """Pictures taken from a video, under their (ascending) numbers in it."""

    def __init__(self, pictures: Frames, numbers: np.ndarray) -> None:
        self.pictures, self._numbers = pictures, numbers

    @property
    def size(self) -> Size:
        return self.pictures.size

    @property
    def key(self) -> str:
        return digest_values(self.pictures.key, self._numbers)

    def picture_key(self, number: int) -> str:
        return self.pictures.picture_key(int(np.searchsorted(self._numbers, number)))

    @property
    def numbers(self) -> np.ndarray:
        return self._numbers

    def __len__(self) -> int:
        return int(self._numbers[-1]) + 1

    def _read(self, numbers: np.ndarray, size: Size) -> Iterator[np.ndarray]:
        positions = np.searchsorted(self._numbers, numbers)
        for absent in numbers[self._numbers[positions] != numbers][:1]:
            raise IndexError(f"there is no picture of frame {absent}")
        return self.pictures.read(positions, size)


def _decode_image(path: Path) -> np.ndarray:
    open_image(path).close()
    # cv2.imread cannot open non-ASCII paths on Windows.
    picture = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR_RGB)
    if picture is None:
        raise InputError(f"{path}: the image is damaged")
    return picture
