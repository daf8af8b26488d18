import gzip
import socket
import subprocess
import sys

import pytest
from support import margent

HELLO = {"text": "Hello"}


def test_it_listens_on_loopback_and_sends_no_cors_headers(server):
    assert "http://127.0.0.1:" in server.log.read_text()
    asking = {"Origin": "https://other.example", "Access-Control-Request-Method": "POST"}
    for reply in (server.http.options("/annotate", headers=asking), server.http.get("/health", headers=asking)):
        assert not [name for name in reply.headers if name.startswith("access-control")]


@pytest.mark.parametrize("host", ["0.0.0.0", ""])
def test_listening_elsewhere_needs_a_decision(host):
    result = margent("serve", "absent.xml", "--host", host)
    assert result.returncode == 1
    assert "MARGENT_API_KEY" in result.stderr and "--no-auth" in result.stderr


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://localhost:3000", "Host": "localhost:8000"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Host": "other.example", "Origin": "http://other.example", "Sec-Fetch-Site": "same-origin"}, 403),
        ({"Host": "localhost:8000", "Origin": "http://localhost:8000"}, 200),
        ({"Host": "[::1]:8000", "Sec-Fetch-Site": "same-origin"}, 200),
    ],
)
def test_other_sites_cannot_call_through_the_browser(http, headers, status):
    assert http.post("/annotate", json=HELLO, headers=headers).status_code == status
    assert http.get("/recognize?data=a", headers=headers).status_code == status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Authorization": "Bearer open:sesame"}, 200),
        ({"Authorization": "Basic dXNlcjpvcGVuOnNlc2FtZQ=="}, 200),  # user:open:sesame
        ({"Authorization": "", "X-API-Key": "open:sesame"}, 200),
        ({"Authorization": "Bearer open"}, 401),
        ({"Authorization": "Basic *x"}, 401),
        ({"Authorization": ""}, 401),
    ],
)
def test_the_key(guarded, headers, status):
    assert guarded.http.post("/annotate", json=HELLO, headers=headers).status_code == status


def test_only_the_page_and_the_health_check_need_no_key(guarded):
    def is_open(path, method):
        url = path.replace("{pipeline}", "marked")
        return guarded.http.request(method, url, headers={"Authorization": ""}).status_code != 401

    paths = guarded.http.get("/openapi.json").json()["paths"]
    assert {path for path in paths for method in paths[path].keys() - {"parameters"} if is_open(path, method)} == {
        "/",
        "/health",
    }


@pytest.mark.parametrize(
    "ending",
    [
        b"Content-Length: 9999999999\r\n\r\n",
        b"Transfer-Encoding: chunked\r\n\r\n100001\r\n" + b" " * 0x100001 + b"\r\n",
    ],
    ids=["declared", "chunked"],
)
def test_a_large_body_is_refused_before_it_ends(guarded, ending):
    with socket.create_connection(guarded.address, timeout=60) as connection:
        connection.sendall(b"POST /annotate HTTP/1.1\r\nHost: localhost\r\nX-API-Key: open:sesame\r\n" + ending)
        assert connection.recv(1000).startswith(b"HTTP/1.1 413")


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"json": {"texts": ["a"] * 4}}, "more than 3 documents"),
        ({"json": {"texts": ["a" * 70_000] * 3}}, "more than 200,000 characters"),
        ({"json": {"text": "a" * 200_001}}, "more than 200,000 characters"),
        ({"files": {"file": ("a", b"a\n" * 4)}, "data": {"from": "lines"}}, "more than 3 documents"),
        ({"files": {"file": ("a.txt.gz", gzip.compress(b"a" * 5_000_000))}}, "a.txt.gz"),
    ],
)
def test_limits(guarded, request_, cause):
    reply = guarded.http.post("/annotate", **request_)
    assert reply.status_code == 413
    assert cause in reply.json()["detail"]


def test_neither_the_log_nor_a_failure_shows_text_or_paths(server):
    server.http.get("/recognize?data=Confidential")
    reply = server.http.post("/annotate", json={"pipeline": "marked", "text": "FAIL Confidential"})
    assert (reply.status_code, reply.json()) == (500, {"detail": "the pipeline failed; the server's log shows where"})
    log = server.log.read_text()
    assert "GET /recognize 200" in log and "ValueError in /annotate" in log and "marked.py" in log
    assert "Confidential" not in log + server.http.get("/metrics").text


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)


def test_the_console_starts_without_the_web_libraries():
    loaded = python("import sys, margent.wrappers.console.commands; print(*sys.modules)").stdout.split()
    assert "margent.wrappers.console.serving" in loaded
    assert not {"fastapi", "starlette", "uvicorn", "prometheus_client"} & set(loaded)


def test_a_missing_extra_is_reported_with_its_command():
    result = python(
        "import sys; sys.modules['fastapi'] = None; sys.argv[1:] = ['serve', 'english']\n"
        "from margent.wrappers.console import main; main()"
    )
    assert "pip install fastapi" in result.stderr and "Traceback" not in result.stderr
