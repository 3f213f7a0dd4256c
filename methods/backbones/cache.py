"""A backbone whose features are kept on disk."""

import copy
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
import safetensors.torch
import torch

from faunabench.bench.runtime.digests import digest_values
from faunabench.bench.runtime.feature_store import FeatureStore
from faunabench.bench.runtime.source_digest import digest_source
from faunabench.bench.runtime.weight_digests import digest_weights
from faunabench.methods.backbones.interface import Backbone


def cached(backbone: Backbone) -> "CachedBackbone":
    """The backbone behind the cache, whether or not it was there already."""
    return backbone if isinstance(backbone, CachedBackbone) else CachedBackbone(backbone)


class CachedBackbone(Backbone):
    """Computes each picture's features once. They are rounded to fp16, stored or not.

    Attributes:
        uncached: The backbone itself.
        store: `key in store` says whether an entry is there, and `store.cap_bytes` is the cap.
    """

    def __init__(self, backbone: Backbone) -> None:
        self.uncached, self.store = backbone, FeatureStore()
        self.stride, self.device, self.recipe = backbone.stride, backbone.device, backbone.recipe
        self.caption = backbone.caption
        self._identity = digest_values(
            type(backbone).__name__,
            digest_source(type(backbone).__module__, __name__),
            digest_weights(self.recipe.files),
            self.recipe.settings,
            asdict(self.recipe.compute) | {"device": self.device.type},
        )

    def for_species(self, species: Sequence[str]) -> "CachedBackbone":
        view = copy.copy(self)
        view.uncached = self.uncached.for_species(species)
        view.caption = view.uncached.caption
        return view

    def key(self, picture: np.ndarray | torch.Tensor) -> str:
        """The name of the features of a (height, width, 3) picture, under this view's caption."""
        pixels = picture.numpy(force=True) if isinstance(picture, torch.Tensor) else picture
        return digest_values(self._identity, self.caption, pixels)

    def fetch(self, key: str) -> torch.Tensor | None:
        """The (rows, columns, channels) float32 features, unless they are not in the cache."""
        content = self.store.get(key)
        if content is None:
            return None
        return safetensors.torch.load(content)["features"].to(self.device).float()

    def features(self, pictures: np.ndarray | torch.Tensor) -> torch.Tensor:
        keys = [self.key(picture) for picture in pictures]
        grids = {key: grid for key in set(keys) if (grid := self.fetch(key)) is not None}
        if absent := {key: index for index, key in enumerate(keys) if key not in grids}:
            computed = self.uncached.features(pictures[list(absent.values())])
            grids |= {
                key: self._keep(key, grid) for key, grid in zip(absent, computed, strict=True)
            }
        return torch.stack([grids[key] for key in keys])

    def sparse_features(self, pictures: Sequence[np.ndarray], cells: np.ndarray) -> torch.Tensor:
        """Not cached, since a crop is never seen twice."""
        return self.uncached.sparse_features(pictures, cells)

    def _keep(self, key: str, grid: torch.Tensor) -> torch.Tensor:
        is_in_range = grid.abs().max() <= torch.finfo(torch.float16).max
        kept = (grid.half() if is_in_range else grid).contiguous()
        self.store.put(key, safetensors.torch.save({"features": kept.cpu()}))
        return kept.float()
