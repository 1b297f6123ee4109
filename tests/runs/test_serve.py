"""`cisnet serve`, and the guard that it shares with the review page."""

import argparse
import io
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from cisnet_mmseg import InputError
from cisnet_mmseg.cli.listening import Listener
from cisnet_mmseg.data.synthetic import write_scenes
from cisnet_mmseg.web.service import Limits, make_app

from ..core.files import claim_size, photo, save
from ..servers import command, serving, until


@pytest.fixture(scope="module")
def predict(run):
    return run.in_torch()


@pytest.fixture(scope="module")
def ask(predict):
    with serving(make_app(lambda: predict, None, Limits(megabytes=1, seconds=1))) as client:
        yield client


def form(*contents):
    head = b'--b\r\nContent-Disposition: form-data; name="image"; filename="../a.png"\r\n\r\n'
    return b"".join(head + x + b"\r\n" for x in contents) + b"--b--\r\n"


FORM = dict(content_type="multipart/form-data; boundary=b")


def test_every_output_is_the_predictors(ask, predict, run):
    content, result = run.photos[0].read_bytes(), predict(run.photos[0])
    assert result.objects
    assert ask("/predict", content).body.decode() == result.to_json()
    assert ask("/predict", form(content), **FORM).body.decode() == result.to_json()
    expected = dict(map=result.levels, mask=result.mask * 255)
    for output, pixels in (
        expected | dict(overlay=result.overlay(), cutout=result.cutout())
    ).items():
        answer = ask(f"/predict?output={output}", content)
        assert np.array_equal(Image.open(io.BytesIO(answer.body)), pixels)
        assert float(answer.headers["x-score"]) == result.score
    assert ask.ok("/health")["status"] == "ok"
    assert set(ask.ok("/openapi.json")["paths"]) == {"/predict", "/health"}


def test_bad_input_gets_its_cause(ask, run):
    good = run.photos[0].read_bytes()
    huge = claim_size(save("huge.png", photo()), 12_000, 12_000).read_bytes()
    for path, body, headers, status, words in [
        ("/predict", b"", {}, 400, "no image"),
        ("/predict", b"words", {}, 422, "known format"),
        ("/predict", good[:200], {}, 422, "Cannot read"),
        ("/predict?output=gif", good, {}, 422, "cutout"),
        ("/predict", form(good, good), FORM, 400, "one file"),
        ("/predict", b"no form", FORM, 400, "form"),
        ("/predict", huge, {}, 413, "megapixels"),
        ("/predict", b"", dict(content_length="2000000"), 413, "1 MB"),
        ("/predict", iter([bytes(1_000_001)]), {}, 413, "1 MB"),
        ("/predict", b"half", dict(content_length="8"), 408, "did not arrive"),
    ]:
        answer = ask(path, body, **headers)
        assert (answer.status, words in answer.json["detail"]) == (status, True), answer
    assert ask("/predict", good).status == 200


def test_sixteen_clients_of_the_command_each_get_their_own_result(run, predict):
    write_scenes(Path(), 48, seed=7)
    files = sorted(Path("images").iterdir())
    with command("serve", *run.flags, "--runtime=torch", "--device=cpu") as (process, ask):
        with ThreadPoolExecutor(16) as pool:
            answers = list(pool.map(lambda x: ask("/predict", x.read_bytes()).body.decode(), files))
        process.terminate()
        assert process.wait() == 0
    assert answers == [predict(file).to_json() for file in files]
    assert len(set(answers)) > 40


def test_overload_is_refused_and_health_still_answers(predict, run):
    gate, entered, content = threading.Event(), [], run.photos[0].read_bytes()

    def slow():
        entered.append(1)
        gate.wait(60)
        return predict

    with serving(make_app(slow, None, Limits(requests=2))) as ask, ThreadPoolExecutor() as pool:
        first = [pool.submit(ask, "/predict", content) for _ in range(2)]
        until(lambda: len(entered) == 2)
        refused, health = ask("/predict", content), ask("/health")
        gate.set()
        assert (refused.status, refused.headers["retry-after"], health.status) == (503, "1", 200)
        assert [x.result().status for x in first] + [ask("/predict", content).status] == [200] * 3


def test_other_pages_are_refused(ask):
    own = f"127.0.0.1:{ask.port}"
    for headers in (dict(host="localhost"), dict(host="[::1]:1"), dict(origin=f"http://{own}")):
        assert ask("/health", **headers).status == 200
    for headers in (
        dict(host="other.example"),
        dict(host="127.0.0.1.other.example:80"),
        dict(origin="http://other.example"),
        dict(origin="http://127.0.0.1:1"),
        dict(origin="null"),
        dict(sec_fetch_site="cross-site"),
        dict(sec_fetch_site="same-site"),
    ):
        assert ask("/health", **headers).status == 403, headers


def test_with_a_token_every_request_needs_it(predict):
    with serving(make_app(lambda: predict, "secret", Limits())) as ask:
        for headers in ({}, dict(authorization="Bearer wrong"), dict(authorization="Bearer é")):
            assert ask("/health", **headers).status == 401
        assert "set-cookie" not in ask("/health?token=wrong").headers
        assert ask("/health", authorization="Bearer secret", host="lab.example").status == 200
        cookie = ask("/health?token=secret").headers["set-cookie"].partition(";")[0]
        assert ask("/health", cookie=cookie).status == 200
        assert ask("/health", cookie=cookie, origin="http://other.example").status == 403


def test_only_loopback_goes_without_a_token(monkeypatch):
    monkeypatch.delenv("CISNET_TOKEN", raising=False)
    listener = Listener(argparse.Namespace(host="localhost", port=0))
    with listener.socket as own:
        assert listener.token is None
        with pytest.raises(InputError, match="another --port"):
            Listener(argparse.Namespace(host="127.0.0.1", port=own.getsockname()[1]))
    with socket.socket() as unbound:  # whose address is that of every interface
        monkeypatch.setattr(socket, "create_server", lambda *_, **__: unbound)
        assert len(Listener(argparse.Namespace(host="0.0.0.0", port=0)).token) > 20
