import json

import pytest
from werkzeug import Response

from thetaboard import ThetaboardError


def copy_cells(request):
    """A checker that reads every row rightly, except that it takes Orla 20 for another model."""
    items = json.loads(request.json["messages"][-1]["content"])
    answers = [
        {
            "id": item["id"],
            "cells": {column: item["row"][column] for column in item["read"]},
            "same_model": "Orla 20" not in item["candidate"],
        }
        for item in items
    ]
    reply = {"choices": [{"message": {"content": json.dumps({"answers": answers})}, "finish_reason": "stop"}]}
    return Response(json.dumps(reply), content_type="application/json")


@pytest.fixture
def checked(world, httpserver, monkeypatch):
    monkeypatch.setenv("CHECKER_KEY", "sk-very-secret")
    address = httpserver.url_for("/v1")
    world.config["checker"] = {"base_url": address, "model": "reader-1", "family": "reader", "key_env": "CHECKER_KEY"}
    return world


def test_the_checker_is_asked_once_for_each_number_and_its_key_is_kept_nowhere(checked, httpserver):
    httpserver.expect_request("/v1/chat/completions").respond_with_handler(copy_cells)
    checked.update()
    calls = len(httpserver.log)
    checked.scores["test-0"]["Orla 3"] += 0.01
    checked.update()
    asked = [json.loads(request.json["messages"][-1]["content"]) for request, _ in httpserver.log[calls:]]
    assert [item["row"]["test"] for items in asked for item in items if "test" in item["row"]] == ["test-0"]
    assert calls < 360 / 10
    lines = (checked.workspace.home.site / "data/evidence.jsonl").read_bytes().splitlines()
    assert {tuple(json.loads(line)["checked_by"]) for line in lines} == {("deterministic", "reader-1")}
    files = [path for path in checked.workspace.home.folder.rglob("*") if path.is_file()]
    assert not any(b"very-secret" in path.read_bytes() for path in files)


def test_a_row_that_the_checker_rejects_does_not_count_and_raises_an_alert(checked, httpserver):
    httpserver.expect_request("/v1/chat/completions").respond_with_handler(copy_cells)
    checked.add("Orla 20", 0.3)
    checked.add("Orla 21", 0.3)
    outcome = checked.update()
    assert (len(checked.results("Orla 20")), len(checked.results("Orla 21"))) == (0, 10)
    assert {alert.subject.partition(" / ")[2] for alert in outcome.alerts} == {"orla-20"}


def test_without_its_checker_the_update_stops_and_the_old_site_stays(checked, httpserver):
    httpserver.expect_request("/v1/chat/completions").respond_with_data(status=401)
    index = checked.site("data/index.json")
    checked.add("Orla 21", 0.3)
    with pytest.raises(ThetaboardError):
        checked.update()
    assert checked.site("data/index.json") == index
    assert checked.site("status.json")["publication"]
    httpserver.clear()
    httpserver.expect_request("/v1/chat/completions").respond_with_handler(copy_cells)
    assert checked.update().publication is None
    assert checked.results("Orla 21")


def test_an_alert_reaches_the_webhook_once_even_if_it_was_down_at_first(world, httpserver):
    httpserver.expect_oneshot_request("/hook").respond_with_data(status=500)
    httpserver.expect_request("/hook").respond_with_data("ok")
    world.config["alerts"] = {"webhook": httpserver.url_for("/hook")}
    world.config["guards"] = {"settle_after_days": False}
    world.scores["test-0"]["Orla 5"] += 0.15
    world.update()
    world.update(7 * 24 - 1)
    assert httpserver.log == []
    for _ in range(3):
        world.update()
    assert [response.status_code for _, response in httpserver.log] == [500, 200]
    posted = httpserver.log[-1][0].json
    assert "test-0 / orla-5" in posted["text"] == posted["content"]


def test_an_alert_that_the_webhook_refuses_is_reported_and_blocks_no_later_one(world, httpserver):
    httpserver.expect_request("/hook/SECRET").respond_with_handler(
        lambda request: Response(status=400 if request.json["subject"] == "north" else 204)
    )
    world.config["alerts"] = {"webhook": httpserver.url_for("/hook/SECRET")}
    world.write()
    for lab in ("north", "south"):
        world.put(f"{lab}.example/results.csv", b"<!doctype html>")
    alerts = world.rerun().alerts
    assert [each.subject for each in alerts] == ["north", "south", "webhook"]
    assert ("HTTP 400" in alerts[-1].reason.text, "SECRET" in repr(alerts)) == (True, False)
    assert world.rerun().alerts == ()
    assert [response.status_code for _, response in httpserver.log] == [400, 204, 400]
