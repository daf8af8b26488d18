import pytest
from hypothesis import settings
from support import TINY_CORPUS

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def english():
    from margent.wrappers import Application

    return Application.load("english")


@pytest.fixture
def corpus(tmp_path):
    file = tmp_path / "corpus.conll"
    file.write_text(TINY_CORPUS * 20, encoding="utf-8")
    return file


@pytest.fixture
def write(tmp_path):
    """Writes a file below the test's folder and returns its path."""

    def write_file(name, content):
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    return write_file
