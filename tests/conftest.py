import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _own_cache(tmp_path_factory):
    """Gives all test processes one empty cache, unless FIELDBENCH_CACHE names one."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(
            "FIELDBENCH_CACHE", os.environ.get("FIELDBENCH_CACHE") or str(shared / "cache")
        )
        patch.setenv("FIELDBENCH_SLOW_BUILDS", "no")
        yield


@pytest.fixture(autouse=True)
def _slow_builds(request, monkeypatch):
    """Only a test with this marker may start a build that takes minutes."""
    if request.node.get_closest_marker("slow_build"):
        monkeypatch.delenv("FIELDBENCH_SLOW_BUILDS")
