import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

from faunabench.methods.matching.similarity import EnlargedGrid


@given(st.integers(0, 10**6), st.integers(1, 6), st.integers(1, 6), st.integers(1, 9))
def test_matches_equal_those_on_the_full_size_maps(seed, rows, columns, factor):
    torch.manual_seed(seed)
    features = torch.randn(3, rows, columns, 8) * torch.rand(3, rows, columns, 1).add(0.2)
    height, width = rows * factor, columns * factor + 3
    full = functional.interpolate(features.permute(0, 3, 1, 2), (height, width), mode="bilinear")
    full = functional.normalize(full, dim=1).permute(0, 2, 3, 1)
    pixels = torch.stack([torch.randint(width, (5,)), torch.randint(height, (5,))], dim=1)

    grid = EnlargedGrid((rows, columns), (height, width), torch.device("cpu"))
    queries = grid.describe(features[0], pixels)
    torch.testing.assert_close(queries, full[0, pixels[:, 1], pixels[:, 0]])
    found, cosines = grid.best_matches(features, queries)
    literal = torch.einsum("byxc,nc->bnyx", full, queries)
    at_found = literal[torch.arange(3)[:, None], torch.arange(5), found[..., 1], found[..., 0]]
    for values in (cosines, at_found):
        torch.testing.assert_close(values, literal.amax(dim=(2, 3)), atol=1e-4, rtol=0)
