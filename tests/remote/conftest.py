import os

import pytest

from support import servers


@pytest.fixture(scope="module")
def server_folder(tmp_path_factory):
    if "ISOLATED" not in os.environ:
        pytest.fail("these tests start servers, and so run only through `make test-remote`")
    return tmp_path_factory.mktemp("servers")


def _serving(server, folder):
    with server(folder) as environment, pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        yield


@pytest.fixture(scope="module")
def sshd(server_folder):
    yield from _serving(servers.sshd, server_folder)


@pytest.fixture(scope="module")
def slurm(server_folder):
    yield from _serving(servers.slurm, server_folder)
