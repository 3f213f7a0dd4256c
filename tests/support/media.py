"""Pictures and videos whose content is known."""

from fractions import Fraction

import av
import cv2
import numpy as np


def numbered_pictures(count, size=(96, 64)):
    """Pictures that spell their number in eight black or white bars."""
    bits = (np.arange(count)[:, None] >> np.arange(8)) & 1
    bars = np.repeat(bits * 255, size[0] // 8, axis=1).astype(np.uint8)
    return np.broadcast_to(bars[:, None, :, None], (count, size[1], size[0], 3)).copy()


def number_of(picture):
    bars = picture.reshape(len(picture), 8, -1).mean(axis=(0, 2)) > 127
    return int(bars @ (1 << np.arange(8)))


def sliding_texture(count, size=(160, 112), step=(2, 1)):
    """A texture that moves by `step` pixels each frame."""
    margin = count * max(map(abs, step))
    shape = (size[1] + 2 * margin, size[0] + 2 * margin)
    coarse = np.random.default_rng(0).integers(0, 256, (shape[0] // 7, shape[1] // 7, 3), np.uint8)
    texture = cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)
    corners = [(margin - n * step[0], margin - n * step[1]) for n in range(count)]
    return np.stack([texture[y : y + size[1], x : x + size[0]] for x, y in corners])


def write_video(path, pictures, codec="libx264", times=None, rotation=0, options=None):
    with av.open(str(path), "w", options=options or {}) as container:
        stream = container.add_stream(codec, rate=25)
        context = stream.codec_context
        context.height, context.width = pictures[0].shape[:2]
        context.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        context.gop_size = 12
        if codec in ("libx264", "mpeg4", "mpeg2video"):
            context.max_b_frames = 2
        if rotation:
            stream.set_display_rotation(rotation)
        for index, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(picture, format="rgb24")
            frame.pts, frame.time_base = (index if times is None else times[index]), Fraction(1, 25)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def write_images(folder, pictures, pattern="{}.png"):
    folder.mkdir(parents=True, exist_ok=True)
    for index, picture in enumerate(pictures):
        name = pattern.format(index)
        cv2.imencode(name[name.rindex(".") :], picture[..., ::-1])[1].tofile(folder / name)
    return folder
