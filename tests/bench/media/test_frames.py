import threading

import av
import numpy as np
import pytest
from PIL import Image

from faunabench import InputError, open_frames
from faunabench.bench.media import video
from faunabench.bench.media.reader import ArrayFrames
from support.commands import Notes
from support.media import number_of, numbered_pictures, write_images, write_video

CONTAINERS = [
    ("a.mp4", "libx264"),
    ("a.mkv", "libx264"),
    ("a.ts", "libx264"),
    ("a.h264", "libx264"),
    ("a.avi", "libx264"),
    ("a.avi", "mpeg4"),
    ("a.avi", "mjpeg"),
    ("a.mpg", "mpeg2video"),
    ("a.webm", "libvpx-vp9"),
]


def numbers(frames, order=None):
    return [number_of(picture) for picture in frames.read(order)]


@pytest.mark.parametrize(("name", "codec"), CONTAINERS)
def test_frame_n_is_the_nth_picture_in_any_order(tmp_path, monkeypatch, name, codec):
    monkeypatch.setattr(video, "_REORDER_BYTES", 20 * 96 * 64 * 3)
    frames = open_frames(write_video(tmp_path / name, numbered_pictures(150), codec))
    assert (len(frames), frames.size) == (150, (96, 64))
    shuffled = np.random.default_rng(0).integers(0, 150, 30).tolist()
    for order in (list(range(150)), list(range(149, -1, -1)), [0, 70, 149], shuffled):
        assert numbers(frames, order) == order


def test_a_gap_in_the_timestamps_shifts_nothing(tmp_path):
    times = [n + 25 * (n > 19) for n in range(60)]
    frames = open_frames(write_video(tmp_path / "gap.mp4", numbered_pictures(60), times=times))
    assert [number_of(frames[n]) for n in (30, 45, 55, 19, 20)] == [30, 45, 55, 19, 20]


def test_a_late_frame_is_reached_without_decoding_the_whole_video(tmp_path, monkeypatch):
    frames = open_frames(write_video(tmp_path / "a.mp4", numbered_pictures(250)))
    decoded, original = [], video.decode_stream
    counting = lambda *arguments: (decoded.append(1) or each for each in original(*arguments))  # noqa: E731
    monkeypatch.setattr(video, "decode_stream", counting)
    assert number_of(frames[240]) == 240
    assert 0 < len(decoded) < 30


@pytest.mark.parametrize(
    ("rotation", "corner", "size"),
    [(90, (-4, 4), (64, 96)), (180, (-4, -4), (96, 64)), (270, (4, -4), (64, 96))],
)
def test_phone_video_is_upright(tmp_path, rotation, corner, size):
    pictures = np.zeros((3, 64, 96, 3), np.uint8)
    pictures[:, :16, :16] = 255
    frames = open_frames(write_video(tmp_path / "phone.mp4", pictures, rotation=rotation))
    assert frames.size == size
    assert frames[1][corner].min() > 200


@pytest.mark.parametrize("name", ["camera.avi", "camera.mp4"])
def test_a_cameras_tags_need_not_be_utf8(tmp_path, name):
    path = write_video(tmp_path / name, numbered_pictures(3), "mpeg4")
    content = path.read_bytes()
    assert b"Lavf" in content
    path.write_bytes(content.replace(b"Lavf", "Käfi".encode("latin-1")))
    assert numbers(open_frames(path)) == [0, 1, 2]


def test_a_cut_off_video_reports_both_counts(tmp_path):
    path = write_video(tmp_path / "cut.avi", numbered_pictures(30), "mjpeg")
    with av.open(str(path)) as container:
        cut = [packet.pos for packet in container.demux(video=0)][20] - 8
    path.write_bytes(path.read_bytes()[:cut])
    notes = Notes()
    assert numbers(open_frames(path, notes)) == list(range(20))
    assert "cut.avi announces 30 frames, but 20" in notes.text


def test_images_come_in_natural_order_without_hidden_files(tmp_path):
    folder = write_images(tmp_path / "Mäuse 1", numbered_pictures(12), "img{}.PNG")
    (folder / "._img0.PNG").write_bytes(b"resource fork")
    (folder / "notes.txt").write_text("x")
    assert numbers(open_frames(folder)) == list(range(12))


def test_images_are_rgb_and_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (60, 40), (250, 0, 0)).save(tmp_path / "0.jpg", exif=exif)
    frames = open_frames(tmp_path)
    assert frames.size == (40, 60)
    assert frames[0][5, 5].tolist() == pytest.approx([250, 0, 0], abs=4)


def test_an_odd_or_damaged_image_is_named(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (3, 64, 96, 3), np.uint8)
    write_images(tmp_path, noise, "{}.jpg")
    Image.new("RGB", (10, 10)).save(tmp_path / "1.jpg")
    (tmp_path / "2.jpg").write_bytes((tmp_path / "2.jpg").read_bytes()[:3000])
    frames = open_frames(tmp_path)
    with pytest.raises(InputError, match=r"1\.jpg is 10×10"):
        frames[1]
    with pytest.raises(InputError, match=r"2\.jpg: the image is damaged"):
        frames[2]


def test_bad_sources_are_named(tmp_path):
    (tmp_path / "text.mp4").write_text("not a video")
    (tmp_path / "wide").mkdir()
    Image.new("L", (20_000, 1)).save(tmp_path / "wide" / "0.png")
    for name, message in [
        ("text.mp4", "cannot be read as video"),
        ("absent.mp4", "no such file"),
        (".", "no images"),
        ("wide", "over the limit"),
    ]:
        with pytest.raises(InputError, match=message):
            open_frames(tmp_path / name)[0]


def test_keys_follow_content_and_order(tmp_path):
    pictures = numbered_pictures(3)
    first, copy = (open_frames(write_images(tmp_path / name, pictures)) for name in "ab")
    other = open_frames(write_images(tmp_path / "c", pictures[::-1]))
    assert first.key == copy.key != other.key
    assert first.select([0, 1]).key != first.select([1, 0]).key


def test_chunks_are_resized_and_numbered():
    frames = open_frames(numbered_pictures(9)).select(range(8, -1, -1))
    chunks = list(frames.chunks(2, [0, 1, 5], size=(48, 20)))
    assert [chunk[0].tolist() for chunk in chunks] == [[0, 1], [5]]
    assert chunks[0][1].shape == (2, 20, 48, 3)
    assert number_of(chunks[1][1][0]) == 3


def test_decoding_runs_ahead_but_not_far_and_stops_with_its_reader():
    decoded, well_ahead = [], threading.Event()

    class Watched(ArrayFrames):
        def _decode(self, numbers, size):
            for picture in super()._decode(numbers, size):
                decoded.append(picture)
                if len(decoded) == 10:
                    well_ahead.set()
                yield picture

    threads = set(threading.enumerate())
    pictures = Watched(numbered_pictures(200)).read()
    next(pictures)
    assert well_ahead.wait(30)
    pictures.close()
    assert len(decoded) < 50
    assert set(threading.enumerate()) <= threads


@pytest.mark.parametrize("name", ["dog_clip.avi", "centered_pair_low_quality.webm"])
def test_seeking_in_real_videos_gives_the_pictures_of_plain_decoding(real_data, name):
    path = real_data / "unlabelled" / name
    frames = open_frames(path)
    chosen = [len(frames) - 1, len(frames) // 2, 1]
    with av.open(str(path)) as container:
        decoded = enumerate(container.decode(video=0))
        plain = {n: frame.to_ndarray(format="rgb24") for n, frame in decoded if n in chosen}
    for number in chosen:
        np.testing.assert_array_equal(frames[number], plain[number])
