"""A real redis-server on loopback, set up as docs/hosting.md advises."""

import subprocess
import time

import redis

from tests.support.browser import free_port


class RedisServer:
    def __init__(self, folder):
        folder.mkdir()
        self.folder, self.port = folder, free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url)

    def start(self):
        options = {
            "bind": "127.0.0.1",
            "port": self.port,
            "dir": self.folder,
            "save": "",
        }
        options |= {"appendonly": "yes", "appendfsync": "always"}
        flags = [
            part
            for name, value in options.items()
            for part in (f"--{name}", str(value))
        ]
        self.process = subprocess.Popen(
            ["redis-server", *flags], stdout=subprocess.DEVNULL
        )
        for _ in range(500):
            try:
                return self.client.ping()
            except redis.ConnectionError:
                time.sleep(0.01)
        raise TimeoutError("Redis did not start.")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
