"""The cache holds users' texts, so it is private."""

import os
import stat

import pytest

import grandma_lib as gl


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_only_its_owner_can_read_the_cache_even_one_that_was_open(empty_cache):
    (empty_cache / "trees").mkdir(0o755, parents=True)
    (empty_cache / "runs").mkdir(0o755)
    gl.parse_all(["A private text."])
    modes = {stat.S_IMODE(path.stat().st_mode) for path in [empty_cache, *empty_cache.iterdir()]}
    assert modes == {0o700}
