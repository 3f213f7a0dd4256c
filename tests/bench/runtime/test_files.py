import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from faunabench.bench.runtime.files import atomic_path, file_name


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(OSError, match="disk full"), atomic_path(tmp_path / "a") as scratch:
        scratch.write_text("half")
        raise OSError("disk full")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"a": "old"}


@given(st.sets(st.text() | st.sampled_from(["con", "..", "a/b", "a-b", "Dog", "dog"])))
def test_file_names_are_portable_and_distinct(texts):
    names = [file_name(text) for text in texts]
    assert len(set(names)) == len(texts)
    assert all(re.fullmatch(r"[a-z0-9_~-]{1,48}", name) and name != "con" for name in names)
