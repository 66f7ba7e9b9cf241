"""The providers' real SDKs, against a loopback server."""

import json
import socket

import pytest

from tests.support.client import Client
from tests.support.loopback import Answer

KEY = "key-that-must-stay-secret"
CLAUDE, GEMINI = "claude-sonnet-4-5", "gemini-2.5-flash"


@pytest.fixture
def env(project, loopback, online):
    project.write("a.md", "# Rules\nBe brief, swordfish.\n")
    loopback.answer = lambda request: Answer(body=b'{"input_tokens": 107, "totalTokens": 100}')
    return online | {"ANTHROPIC_API_KEY": KEY, "GEMINI_API_KEY": KEY, "HF_HUB_OFFLINE": "1"}


@pytest.mark.parametrize(
    ("model", "path", "approximate"),
    [
        (CLAUDE, "/v1/messages/count_tokens", True),
        (GEMINI, f"/models/{GEMINI}:countTokens", False),
    ],
)
def test_a_count_is_asked_for_once(project, loopback, env, model, path, approximate):
    entry = project.spawned_entry("a.md", "-m", model, "--provider", env=env)
    assert (entry["method"], entry["approximate"], entry["tokens"], entry["sections"][0]["tokens"]) == (
        "provider",
        approximate,
        100,
        100,
    )
    assert f"by {entry['provider']}" in project.spawn("count", "a.md", "-m", model, "--provider", env=env).stdout
    [request] = loopback.requests
    assert request.path.endswith(path) and KEY in str(request.headers) and b"Be brief" in request.body
    stored = b"".join(file.read_bytes() for file in (project.root.parent / "cache").glob("counts*"))
    assert stored and b"swordfish" not in stored


def test_a_chat_goes_as_messages(project, loopback, env):
    project.write("a.prompty", f"---\nmodel: {CLAUDE}\n---\nsystem:\nBe brief.\nuser:\nHi\n")
    entry, sent = project.spawned_entry("a.prompty", "--provider", env=env), json.loads(loopback.requests[0].body)
    assert (sent["system"][0]["text"], sent["messages"]) == ("Be brief.", [{"role": "user", "content": "Hi"}])
    assert entry["tokens"] + entry["overhead"] == 107


@pytest.mark.parametrize("failure", [401, 429, 503, "not set", "extra", "connection", "OFFLINE"])
def test_a_failure_leaves_the_local_count_and_names_its_cause(project, loopback, env, failure):
    loopback.answer = lambda request: Answer(
        failure, json.dumps({"error": {"message": f"Bad {KEY} swordfish"}}).encode()
    )
    for module in ("anthropic.py", "google/__init__.py"):
        project.write(f"../absent/{module}", "raise ModuleNotFoundError")
    with socket.socket() as unheard:  # Ours, but not listening.
        unheard.bind(("127.0.0.1", 0))
        changes = {
            "not set": {"ANTHROPIC_API_KEY": None, "GEMINI_API_KEY": None},
            "extra": {"PYTHONPATH": project.root.parent / "absent"},
            "connection": dict.fromkeys(
                ("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"), f"http://127.0.0.1:{unheard.getsockname()[1]}"
            ),
            "OFFLINE": {"TOKEN_LSP_OFFLINE": "1"},
        }
        arguments = (
            "count",
            "a.md",
            "-m",
            CLAUDE,
            "-m",
            GEMINI,
            "--provider",
            "--format",
            "json",
            "--log-level",
            "debug",
        )
        result = project.spawn(*arguments, env=env | changes.get(failure, {}))
    assert result.returncode == 0
    assert [entry["method"] != "provider" and entry["tokens"] > 0 for entry in json.loads(result.stdout)["files"]] == [
        True,
        True,
    ]
    assert [str(failure) in line for line in result.stderr.splitlines() if "local count" in line] == [True, True]
    assert KEY not in result.stdout + result.stderr and "swordfish" not in result.stdout + result.stderr


def test_nothing_is_sent_unless_the_user_asks(project, loopback, env):
    project.write("token-lsp.toml", f'model = "{CLAUDE}"\nprovider = true\ntokenizer = "provider:anthropic"\n')
    text = f"---\nmodel: {CLAUDE}\nprovider: true\ntoken-lsp:\n  provider: true\n---\nBe brief.\n"
    project.write("a.md", text)
    for command in ("count", "check", "trim"):
        project.spawn(command, "a.md", env=env)
    with Client(project.root, env=env, initializationOptions={"provider": True}) as client:
        uri = client.open("a.md", text)
        client.report(uri)
        client.hover(uri, 0)
        client.command("compare", uri)
        assert loopback.requests == []
        assert client.command("providerCount", uri)["tokens"] == 100
        client.change(uri, text + "More.\n")
        assert client.report(uri)["method"] != "provider" and len(loopback.requests) == 1
