import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.project import Project

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

_DATA = os.environ.get("DENOISEBENCH_DATA")
DATA = Path(_DATA).absolute() if _DATA else None


@pytest.fixture(autouse=True, scope="session")
def _sealed_for_wider_fixtures(tmp_path_factory):
    """A fixture of a whole module is set up before `_sealed`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DENOISEBENCH_OFFLINE", "1")
        patch.setenv("DENOISEBENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def _sealed(monkeypatch, tmp_path_factory):
    """No test reaches the network, the standard data sets or the user's results unless it asks."""
    monkeypatch.setenv("DENOISEBENCH_OFFLINE", "1")
    monkeypatch.setenv("DENOISEBENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.delenv("DENOISEBENCH_DATA", raising=False)
    monkeypatch.delenv("DENOISEBENCH_MIRROR", raising=False)


@pytest.fixture
def data_folder(monkeypatch):
    """The folder of the standard data sets. Without one, the test is skipped."""
    if DATA is None or not (DATA / "set12").is_dir():
        pytest.skip("DENOISEBENCH_DATA does not hold the standard data sets")
    monkeypatch.setenv("DENOISEBENCH_DATA", str(DATA))
    return DATA


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
