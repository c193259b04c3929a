import pytest


@pytest.fixture
def with_server(server, monkeypatch):
    for name, value in server.env.items():
        monkeypatch.setenv(name, value)
    return server
