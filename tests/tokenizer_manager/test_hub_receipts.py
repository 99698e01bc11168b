"""When a cached tokenizer is used without asking the Hub, and when it is not."""

import time

import mock_hub
import pytest
from huggingface_hub import hf_hub_download
from mock_hub import Repo, restart
from specimens import tiny_json

from tokenarena import config
from tokenarena.tokenizer_manager.loading import load, readiness
from tokenarena.tokenizer_manager.origins import Reference
from tokenarena.tokenizer_manager.selection import Selection

pytestmark = pytest.mark.slow
GPT_2 = "openai-community/gpt2"


def files(token_id):
    added = {"added_tokens_decoder": {"5": {"content": "ba"}}}
    return {"tokenizer.json": tiny_json({"ab": token_id}), "tokenizer_config.json": added}


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with mock_hub.serving(tmp_path, monkeypatch) as server:
        server.repos |= {"a/mine": Repo(files(7)), GPT_2: Repo(files(7))}
        yield server


def in_a_new_run(hub, name, text="ab"):
    """The text's ids, and the number of requests that it took."""
    restart()
    hub.requests = 0
    return load(name).backend.encode_ids([text])[0], hub.requests


def test_a_catalogue_entry_is_checked_once_a_day(hub, monkeypatch):
    load("GPT-2")
    assert in_a_new_run(hub, "GPT-2") == ([7], 0)
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 25 * 3600)
    assert in_a_new_run(hub, "GPT-2") == ([7], 1)
    assert in_a_new_run(hub, "GPT-2") == ([7], 0)

    hub.repos[GPT_2] = Repo(files(8))
    monkeypatch.setattr(time, "time", lambda: now + 50 * 3600)
    assert in_a_new_run(hub, "GPT-2")[0] == [8]


def test_any_other_repo_takes_one_request_and_is_never_stale(hub):
    load("a/mine")
    assert in_a_new_run(hub, "a/mine") == ([7], 1)
    hub.repos["a/mine"] = Repo(files(8))
    assert in_a_new_run(hub, "a/mine")[0] == [8]


def test_a_commit_is_never_asked_about_again(hub):
    pinned = f"a/mine@{hub.repos['a/mine'].at('main')[0]}"
    load(pinned)
    assert in_a_new_run(hub, pinned) == ([7], 0)


def test_a_part_that_another_program_has_cached_is_completed(hub):
    hf_hub_download(GPT_2, "tokenizer.json")
    assert in_a_new_run(hub, "GPT-2", "ba")[0] == [5]


@pytest.mark.parametrize("damage", ["a file is deleted", "", "[1, 2, 3]", "{"])
def test_a_damaged_cache_is_filled_again(hub, tmp_path, damage):
    load("GPT-2")
    if damage == "a file is deleted":
        next(tmp_path.glob("hub/*/snapshots/*/tokenizer_config.json")).unlink()
    else:
        next(config.cache_folder().glob("receipts/*.json")).write_text(damage)
    ids, requests = in_a_new_run(hub, "GPT-2", "ba")
    assert ids == [5]
    assert requests > 1


def test_a_stranger_leaves_no_receipt_and_uses_none(hub):
    load(Reference("a/mine", stranger=True))
    assert not list(config.cache_folder().glob("receipts/*"))
    pinned = f"a/mine@{hub.repos['a/mine'].at('main')[0]}"
    load(pinned)
    hub.repos["a/mine"].access = "private"
    with pytest.raises(Exception, match="no such repo"):
        load(Reference(pinned, stranger=True))


def test_what_is_at_hand_comes_one_by_one_and_ahead_of_the_hub(hub):
    Selection(["GPT-2", "a/mine"]).load_all()
    restart()
    groups = Selection(["a/mine", "GPT-2", "bytes"]).as_they_load()
    assert next(groups)[0].name == "GPT-2"
    assert readiness("bytes") == "local"  # Nothing is parsed while the caller works.
    assert next(groups)[0].name == "bytes"
    list(groups)
    assert readiness("a/mine") == "loaded"
