"""A tiny tree in BADJA's layout."""

import json

import numpy as np
from PIL import Image

from support.media import numbered_pictures, write_images


def write_badja(root, name="bear", resolution="Full-Resolution", extra=False):
    """Five frames, two of them labelled. The animal is object 2 of the masks."""
    frames, masks = (
        f"DAVIS/{kind}/Full-Resolution/{name}" for kind in ("JPEGImages", "Annotations")
    )
    if extra:
        frames, masks = f"extra_videos/{name}/rgb", f"extra_videos/{name}/segmentations"
    frame_folder, mask_folder = (
        root / f.replace("Full-Resolution", resolution) for f in (frames, masks)
    )
    write_images(frame_folder, numbered_pictures(5), "{:05d}.jpg")
    objects = np.zeros((64, 96), np.uint8)
    objects[:, :30], objects[10:40, 40:80] = 1, 2
    mask = Image.fromarray(objects)
    mask.putpalette([0, 0, 0, 128, 0, 0, 0, 128, 0])
    mask_folder.mkdir(parents=True)

    joints = np.zeros((37, 2), int)
    joints[[8, 9, 10, 34]] = [20, 50], [25, 60], [30, 70], [5, 5]
    entries = []
    for number in (1, 3):
        mask.save(mask_folder / f"{number:05d}.png")
        entries.append(
            {
                "image_path": f"{frames}/{number:05d}.jpg",
                "segmentation_path": f"{masks}/{number:05d}.png",
                "joints": joints.tolist(),
                "visibility": joints.any(axis=1).tolist(),
            }
        )
    (root / "joint_annotations").mkdir(exist_ok=True)
    (root / "joint_annotations" / f"{name}.json").write_text(json.dumps(entries))
    return root
