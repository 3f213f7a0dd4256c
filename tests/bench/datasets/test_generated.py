import shutil

import pytest

from faunabench import InputError, Progress, get_dataset
from faunabench.bench.datasets.catalogue import locate, read_dataset

TINY = {"clips": 1, "frames": 2, "width": 64, "height": 96}


def load(root, split=None):
    return read_dataset(*locate(root), split)


def test_splits_share_no_clip(small_dataset):
    splits = [load(small_dataset, split).clips for split in ("train", "val", "test")]
    assert [len(clips) for clips in splits] == [8, 2, 4]
    assert len({clip.frames.key for clips in splits for clip in clips}) == 14


def test_the_seed_decides_the_clips(tmp_path):
    first, again, other = (
        load(get_dataset("synthetic", tmp_path / str(n), settings=TINY | {"seed": seed}))
        for n, seed in enumerate((1, 1, 2))
    )
    assert first.fingerprint == again.fingerprint != other.fingerprint
    assert (first.clips[0].frames.size, len(first.clips[0].frames)) == ((64, 96), 2)


def test_two_runs_may_generate_the_same_clips_at_once(tmp_path):
    class Overtaken(Progress):
        def stage(self, description, total):
            get_dataset("synthetic", tmp_path, settings=TINY)
            return super().stage(description, total)

    get_dataset("synthetic", tmp_path, settings=TINY, progress=Overtaken())
    assert [path.name for path in (tmp_path / "test").iterdir()] == [load(tmp_path).clips[0].name]


def test_other_settings_do_not_mix_into_a_folder(small_dataset):
    with pytest.raises(InputError, match="other settings"):
        get_dataset("synthetic", small_dataset, settings=TINY)


def test_a_missing_frame_does_not_shift_the_labels(small_dataset, tmp_path):
    copy = shutil.copytree(small_dataset, tmp_path / "copy")
    next(copy.glob("test/*/frames/00001.jpg")).unlink()
    with pytest.raises(InputError, match="4 pictures for 5 labelled frames"):
        load(copy)
