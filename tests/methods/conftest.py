from functools import partial

import pytest

from support.backbones import tiny_weights


@pytest.fixture(scope="session")
def weights_of(tmp_path_factory):
    """Gives the folder of a backbone's tiny random weights."""
    return partial(tiny_weights, tmp_path_factory.mktemp("backbones"))
