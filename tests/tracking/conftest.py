import os

import pytest
from tracking.wandb_server import Server


@pytest.fixture(scope="module", autouse=True)
def only_server(tmp_path_factory):
    """Hides the user's login, and makes a mock the only server that wandb knows."""
    mock, empty = Server(), tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("WANDB_")]:
            patch.delenv(name)
        patch.setenv("WANDB_BASE_URL", mock.url)
        patch.setenv("WANDB_ERROR_REPORTING", "false")
        patch.setenv("WANDB_CONFIG_DIR", str(empty))
        patch.setenv("NETRC", str(empty / "netrc"))
        patch.setenv("NO_PROXY", "127.0.0.1")
        yield mock
    mock.shutdown()
    mock.server_close()


@pytest.fixture
def server(only_server):
    only_server.reset()
    return only_server


@pytest.fixture
def logged_in(monkeypatch):
    monkeypatch.setenv("WANDB_API_KEY", "0" * 40)
