import errno
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest
import torch

from faunabench import Compute, InputError
from faunabench.bench.runtime import weight_digests
from faunabench.bench.runtime.digests import digest_files
from faunabench.bench.runtime.feature_store import CAP_VARIABLE, FeatureStore
from faunabench.methods.backbones.cache import cached
from faunabench.methods.backbones.dinov2 import Dinov2
from faunabench.methods.backbones.interface import Backbone, Recipe

pytestmark = pytest.mark.usefixtures("own_cache")

PICTURES = np.random.default_rng(0).integers(0, 256, (3, 28, 42, 3), np.uint8)
ENTRY = bytes(992)  # 1000 bytes with its checksum


class Counting(Backbone):
    stride, device = 14, torch.device("cpu")

    def __init__(self, scale=1 / 7, files=()):
        self.recipe, self.seen = Recipe(files, {"scale": scale}, Compute()), 0

    def features(self, pictures):
        self.seen += len(pictures)
        return torch.as_tensor(pictures)[:, ::7, ::7] * self.recipe.settings["scale"]


def store_for(monkeypatch, entries):
    monkeypatch.setenv(CAP_VARIABLE, str(entries * 1e-6))
    return FeatureStore()


def bytes_held(cache):
    return sum(path.stat().st_size for path in cache.glob("features/*"))


@pytest.mark.parametrize("scale", [1 / 7, 1e4])
def test_each_picture_is_computed_once_and_a_hit_equals_a_miss(scale):
    first, second = Counting(scale), Counting(scale)
    missed = cached(first).features(PICTURES[[0, 1, 0]])
    mixed = cached(cached(second)).features(torch.as_tensor(PICTURES))
    assert (first.seen, second.seen) == (2, 1)
    assert torch.equal(missed, mixed[[0, 1, 0]])
    torch.testing.assert_close(mixed, first.features(PICTURES), rtol=1e-3, atol=0)


def test_keys_follow_the_weights_settings_and_picture(tmp_path):
    def key(picture=PICTURES[0], scale=1.0):
        return cached(Counting(scale, [tmp_path / "weights"])).key(picture)

    (tmp_path / "weights").write_text("a")
    keys = [key(), key(PICTURES[1]), key(PICTURES[0].reshape(42, 28, 3)), key(scale=2.0)]
    assert key(PICTURES[0].copy("F")) == keys[0]
    (tmp_path / "weights").write_text("b")
    assert len({*keys, key()}) == 5


def test_dinov2s_features_can_be_fetched_by_key(dinov2_weights, own_cache):
    backbone = cached(Dinov2(dinov2_weights, Compute(), [-1])).for_species(["dog"])
    key = backbone.key(PICTURES[1])
    assert backbone.fetch(key) is None and key not in backbone.store
    assert torch.equal(backbone.features(PICTURES)[1], backbone.fetch(key))
    assert key in backbone.store


@pytest.mark.parametrize(
    "damage", [lambda old: b"", lambda old: old[:-1], lambda old: old[:-1] + b"?"]
)
def test_a_damaged_entry_is_computed_again(damage, own_cache):
    backbone = cached(Counting())
    expected = backbone.features(PICTURES[:1])
    (entry,) = own_cache.glob("features/*")
    entry.write_bytes(damage(entry.read_bytes()))
    assert all(torch.equal(backbone.features(PICTURES[:1]), expected) for _ in range(2))
    assert backbone.uncached.seen == 2


@pytest.mark.parametrize(
    "fault",
    [
        mock.patch.object(Path, "write_bytes", side_effect=OSError(errno.ENOSPC, "full")),
        mock.patch.object(shutil, "disk_usage", return_value=SimpleNamespace(free=10**8)),
        mock.patch.dict(os.environ, {CAP_VARIABLE: "0"}),
    ],
    ids=["full", "nearly full", "off"],
)
def test_without_room_the_answers_are_the_same(fault, own_cache):
    with fault:
        unstored = cached(Counting()).features(PICTURES)
    assert not bytes_held(own_cache)
    assert torch.equal(unstored, cached(Counting()).features(PICTURES))


def test_the_least_recently_used_go_first_and_only_at_the_cap(monkeypatch, own_cache):
    store = store_for(monkeypatch, 10)
    for key in "abcdefghij":
        store.put(key, ENTRY)
    assert bytes_held(own_cache) == store.cap_bytes
    assert store.get("a") == ENTRY
    store.put("k", ENTRY)
    assert [key for key in "abcdefghijk" if key not in store] == ["b", "c"]


def test_the_folder_is_listed_as_rarely_for_a_large_cache_as_for_a_small(monkeypatch, own_cache):
    store = store_for(monkeypatch, 400)
    with mock.patch.object(os, "scandir", wraps=os.scandir) as listing:
        for number in range(800):
            store.put(str(number), ENTRY)
    assert listing.call_count < 60
    assert 0.9 * store.cap_bytes <= bytes_held(own_cache) <= store.cap_bytes


def test_stores_that_share_a_folder_never_give_wrong_bytes(monkeypatch, own_cache):
    def work(seed):
        store, hits = FeatureStore(), 0
        for number in np.random.default_rng(seed).integers(0, 60, 150).tolist():
            content = bytes([number]) * len(ENTRY)
            found = store.get(str(number))
            assert found in (None, content)
            hits += found is not None
            store.put(str(number), content)
        return hits

    cap = store_for(monkeypatch, 40).cap_bytes
    with ThreadPoolExecutor(3) as pool:
        assert min(pool.map(work, range(3))) > 0
    assert bytes_held(own_cache) <= 1.25 * cap


@pytest.mark.parametrize("text", ["20GB", "-1", "nan", "inf"])
def test_a_cap_that_is_no_size_is_refused(text, monkeypatch):
    monkeypatch.setenv(CAP_VARIABLE, text)
    with pytest.raises(InputError, match=CAP_VARIABLE):
        FeatureStore()


def test_a_large_checkpoint_is_read_again_only_when_changed(tmp_path):
    path = tmp_path / "weights"
    for written, byte in enumerate((b"a", b"b")):
        path.write_bytes(byte * 2**24)
        os.utime(path, (written, written))
        with mock.patch.object(
            weight_digests, "digest_file", wraps=weight_digests.digest_file
        ) as read:
            digests = {weight_digests.digest_weights([path]) for _ in range(3)}
        assert (digests, read.call_count) == ({digest_files([path])}, 1)
