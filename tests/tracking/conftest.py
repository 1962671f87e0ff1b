import os

import pytest
from tracking.wandb_server import Server


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """Hides the user's login, and makes a mock the only server that wandb knows."""
    for name in [name for name in os.environ if name.startswith("WANDB_")]:
        monkeypatch.delenv(name)
    mock = Server()
    monkeypatch.setenv("WANDB_BASE_URL", mock.url)
    monkeypatch.setenv("WANDB_ERROR_REPORTING", "false")
    monkeypatch.setenv("WANDB_CONFIG_DIR", str(tmp_path / "no-settings"))
    monkeypatch.setenv("NETRC", str(tmp_path / "no-netrc"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    yield mock
    mock.shutdown()
    mock.server_close()


@pytest.fixture
def logged_in(monkeypatch):
    monkeypatch.setenv("WANDB_API_KEY", "0" * 40)
