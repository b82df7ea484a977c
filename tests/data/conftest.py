import pytest

import grandma_lib as gl


@pytest.fixture
def load(tmp_path):
    def load(content, name="reviews.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return gl.load_corpus(tmp_path / name, **options)

    return load
