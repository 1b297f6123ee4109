"""Starts our servers on a free loopback port, and talks to them."""

import http.client
import json
import os
import re
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from typing import NamedTuple

import uvicorn


class Answer(NamedTuple):
    status: int
    body: bytes
    headers: http.client.HTTPMessage

    @property
    def json(self):
        return json.loads(self.body)


class Client(NamedTuple):
    port: int

    def __call__(self, path, body=None, **headers):
        """Gets a path or, with a body, posts to it. Anything but bytes is sent as JSON."""
        headers = {key.replace("_", "-"): value for key, value in headers.items()}
        if isinstance(body, dict | list):
            body, headers["content-type"] = json.dumps(body), "application/json"
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request("GET" if body is None else "POST", path, body, headers)
            response = connection.getresponse()
            return Answer(response.status, response.read(), response.headers)
        finally:
            connection.close()

    def ok(self, path, body=None):
        answer = self(path, body)
        assert answer.status == 200, answer.body
        return answer.json


def until(condition, seconds=120):
    end = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.02)
    return value


@contextmanager
def serving(app):
    """Runs an application on a thread."""
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            until(lambda: server.started)
            yield Client(listener.getsockname()[1])
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def command(*args, **env):
    """Runs `cisnet review` or `cisnet serve`, and gives its process and a client."""
    line = [sys.executable, "-m", "cisnet_mmseg", args[0], "--port=0", *map(str, args[1:])]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True, env=os.environ | env) as process:
        try:
            port = next(x for text in process.stdout if (x := re.search(r":(\d+)/", text)))
            yield process, Client(int(port[1]))
        finally:
            process.terminate()
