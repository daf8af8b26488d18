import socket
from concurrent.futures import ThreadPoolExecutor, as_completed
from threading import Thread

import httpx
import pytest
import schemathesis
import uvicorn
from fastapi import FastAPI
from hypothesis import HealthCheck, given, settings, strategies
from margent.modules.formats.own.jsonl import entity_records
from margent.pipeline import PipelineError
from margent.wrappers.web import create_app
from prometheus_client.parser import text_string_to_metric_families


def metric(http, name, **labels):
    samples = (
        sample for family in text_string_to_metric_families(http.get("/metrics").text) for sample in family.samples
    )
    return sum(sample.value for sample in samples if (sample.name, sample.labels) == (name, labels))


def started(server):
    return len(list(server.folder.glob("started-*")))


def test_metrics_count_requests_and_characters(http):
    def counts():
        return (
            metric(http, "margent_requests_total", route="/annotate", status="200"),
            metric(http, "margent_request_duration_seconds_count", route="/annotate", status="400"),
            metric(http, "margent_characters_total", pipeline="english"),
        )

    before = counts()
    http.post("/annotate", json={"texts": ["abc", "de"]})
    http.post("/annotate", json={})
    assert [now - then for now, then in zip(counts(), before, strict=True)] == [1, 1, 5]


def test_concurrent_replies_are_not_mixed_up(server, english):
    # The lengths spread the requests over the event loop and both groups of threads.
    texts = [f"Mr Zorb{n} Quill{n} flew to Prague. " * (1, 1, 1, 40, 2500)[n % 5] for n in range(128)]

    def converse(own):
        with httpx.Client(base_url=server.url, timeout=60, trust_env=False, verify=False) as http:
            return [http.post("/annotate", json={"text": text}).json() for text in own]

    with ThreadPoolExecutor(64) as pool:
        replies = [reply for pair in pool.map(converse, zip(texts[::2], texts[1::2], strict=True)) for reply in pair]
    for text, reply in zip(texts, replies, strict=True):
        assert (reply["text"], reply["entities"]) == (text, entity_records(english.annotate(text)))


def test_large_requests_overload_only_each_other_and_sigterm_lets_them_finish(serve, wait_until):
    server = serve("marked", "--max-queue", 1)

    def post(name):
        return httpx.post(f"{server.url}/annotate", json={"text": "WAIT " * 20_000, "name": name}, timeout=60)

    def has_stopped_listening():
        with socket.socket() as probe:
            return probe.connect_ex(server.address) != 0

    with ThreadPoolExecutor(4) as pool:  # Two run, one waits and one is refused.
        replies = as_completed([pool.submit(post, name) for name in "abcd"])
        refused = next(replies).result()
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
        wait_until(lambda: started(server) == 2)
        assert server.http.post("/annotate", json={"text": "New York"}).json()["entities"][0]["type"] == "City"
        server.process.terminate()
        wait_until(has_stopped_listening)
        (server.folder / "release").touch()
        assert [reply.result().status_code for reply in replies] == [200] * 3
    assert server.process.wait(60) == 0


def test_workers_share_their_metrics_and_finish_on_sigterm(serve, wait_until):
    server = serve("marked", "--workers", 2, "--trust-host", "ner.example")
    wait_until(lambda: server.log.read_text().count("startup complete") == 2)
    for _ in range(30):
        server.http.post("/annotate", json={"text": "a"}, headers={"Connection": "close", "Host": "ner.example"})
    assert metric(server.http, "margent_requests_total", route="/annotate", status="200") == 30
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(server.http.post, "/annotate", json={"text": "WAIT"})
        wait_until(lambda: started(server))
        server.process.terminate()
        wait_until(lambda: server.log.read_text().count("Shutting down") == 2)
        (server.folder / "release").touch()
        assert reply.result().json()["text"] == "WAIT"
    assert server.process.wait(60) == 0


def test_the_app_can_be_mounted(english, wait_until):
    host = FastAPI()
    host.mount("/nlp", create_app(english))
    runner = uvicorn.Server(uvicorn.Config(host, log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/nlp"
        thread = Thread(target=runner.run, args=([listener],))
        thread.start()
        try:
            wait_until(lambda: runner.started)
            assert (
                httpx.post(f"{url}/annotate", json={"text": "I visited Prague."}).json()["entities"][0]["start"] == 10
            )
            assert httpx.get(f"{url}/openapi.json").json()["servers"] == [{"url": "/nlp"}]
            assert httpx.get(url, follow_redirects=True).url == f"{url}/"
        finally:
            runner.should_exit = True
            thread.join()


def test_pipelines_need_different_names(english):
    with pytest.raises(PipelineError, match="two pipelines are called 'english'"):
        create_app(english, english)


def test_schemathesis_finds_no_server_error(server):
    description = schemathesis.openapi.from_url(f"{server.url}/openapi.json")
    description.validate()
    operations = [result.ok() for result in description.get_all_operations()]
    cases = [own.as_strategy(generation_mode=mode) for own in operations for mode in schemathesis.GenerationMode]

    @given(strategies.one_of(cases))
    @settings(max_examples=300, suppress_health_check=list(HealthCheck))
    def call(case):
        case.call_and_validate(checks=[schemathesis.checks.not_a_server_error])

    call()
