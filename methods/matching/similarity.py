"""Cosine similarity against bilinearly enlarged feature maps, without building those maps.

An enlarged feature is a weighted sum of four cells. So its dot product with a query is the same
sum of the cells' dot products, and its squared length is a sum of products of neighbouring cells.
"""

import torch
from torch.nn import functional


class EnlargedGrid:
    """The bilinear enlargement of a rows × columns grid to height × width pixels."""

    def __init__(
        self, grid: tuple[int, int], pixels: tuple[int, int], device: torch.device
    ) -> None:
        self._down, self._across = (
            _bilinear_weights(cells, size).to(device)
            for cells, size in zip(grid, pixels, strict=True)
        )

    def describe(self, features: torch.Tensor, pixels: torch.Tensor) -> torch.Tensor:
        """Unit features (N, channels) of a (rows, columns, channels) map at whole (N, 2) x, y."""
        weights = self._down[pixels[:, 1], :, None] * self._across[pixels[:, 0], None, :]
        return functional.normalize(weights.flatten(1) @ features.flatten(0, 1), dim=-1)

    def best_matches(
        self, features: torch.Tensor, queries: torch.Tensor, allowed: torch.Tensor | None = None
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Find each query's most similar pixel in each map.

        Args:
            features: (B, rows, columns, channels).
            queries: (N, channels), of unit length.
            allowed: (B, N, height, width), the pixels to search, if not all.

        Returns:
            The pixels (B, N, 2) as x, y, and their cosines (B, N).
        """
        dots = (features @ queries.T).permute(0, 3, 1, 2)
        cosines = self._down @ dots @ self._across.T
        cosines *= self._squared_lengths(features).clamp(min=1e-12).rsqrt()[:, None]
        if allowed is not None:
            cosines = cosines.where(allowed, -2)
        # Two steps, since a plain maximum is several times faster than one with its index.
        best, y = cosines.amax(dim=-1).max(dim=-1)
        row = cosines.take_along_dim(y[..., None, None], dim=2)[:, :, 0]
        return torch.stack([row.argmax(dim=-1), y], dim=-1), best

    def _squared_lengths(self, features: torch.Tensor) -> torch.Tensor:
        down, across, dot = self._down, self._across, torch.linalg.vecdot
        down_pairs = 2 * down[:, :-1] * down[:, 1:]
        across_pairs = 2 * across[:, :-1] * across[:, 1:]
        above, below = features[:, :-1], features[:, 1:]
        diagonals = dot(above[:, :, :-1], below[:, :, 1:]) + dot(above[:, :, 1:], below[:, :, :-1])
        same_column = down**2 @ dot(features, features) + down_pairs @ dot(above, below)
        next_column = down**2 @ dot(features[:, :, :-1], features[:, :, 1:])
        next_column += down_pairs @ diagonals / 2
        return same_column @ (across**2).T + next_column @ across_pairs.T


def _bilinear_weights(cells: int, pixels: int) -> torch.Tensor:
    """(pixels, cells): each cell's share in each pixel."""
    return functional.interpolate(torch.eye(cells)[None], pixels, mode="linear")[0].T.contiguous()
