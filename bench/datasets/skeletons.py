"""Telling which skeleton a COCO file has."""

from faunabench.bench.core import InputError
from faunabench.bench.core.names import keypoint_meaning, match_keypoints
from faunabench.bench.datasets.clips import Keypoint, Skeleton, read_skeleton
from faunabench.bench.formats.coco import CocoFile
from faunabench.bench.runtime.configs import shipped

_OTHER_SIDE = {"left": "right", "right": "left"}


def skeleton_of(coco: CocoFile, name: str) -> Skeleton:
    """The shipped skeleton that has just these keypoints, or else the file's own."""
    known = map(read_skeleton, shipped("skeletons"))
    if match := next((each for each in known if _columns_by_name(each, coco)), None):
        return match
    by_meaning = {keypoint_meaning(each): each for each in coco.keypoints}
    flips = tuple(
        (each, by_meaning[mirrored])
        for meaning, each in by_meaning.items()
        if (mirrored := _mirrored(meaning)) > meaning and mirrored in by_meaning
    )
    return Skeleton(name, tuple(map(Keypoint, coco.keypoints)), flips, coco.edges)


def columns_of(skeleton: Skeleton, coco: CocoFile, fixed_order: bool) -> list[int]:
    """For each of the skeleton's keypoints, its position in the file.

    Args:
        fixed_order: Whether the dataset's order is known, whatever its files call the keypoints.
    """
    if columns := _columns_by_name(skeleton, coco):
        return columns
    if fixed_order and len(coco.keypoints) == len(skeleton.keypoints):
        return list(range(len(coco.keypoints)))
    raise InputError(f"{coco.path}: expected the keypoints {', '.join(skeleton.names)}")


def _columns_by_name(skeleton: Skeleton, coco: CocoFile) -> list[int]:
    columns = list(match_keypoints(skeleton.names, coco.keypoints).values())
    return columns if len(set(columns)) == len(skeleton.keypoints) == len(coco.keypoints) else []


def _mirrored(meaning: str) -> str:
    return " ".join(sorted(_OTHER_SIDE.get(word, word) for word in meaning.split()))
