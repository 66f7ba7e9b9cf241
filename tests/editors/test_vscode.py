import json
import os
import shutil
import subprocess

import pytest

from tests.support.project import ROOT
from tests.support.references import missing, o200k

EXTENSION = ROOT / "editors/vscode"


@pytest.mark.slow
def test_vscode(workspace, headline, editor_env):
    """It starts with no server on PATH, so the extension must install its own."""
    if not all(map(shutil.which, ("code-server", "chromium", "node"))):
        missing("code-server, Chromium or Node.js is not installed")
    if not (EXTENSION / "token-lsp.vsix").exists():
        missing("the extension is not built: run `npm ci && npm run package` in editors/vscode")
    folders = [folder for folder in editor_env["PATH"].split(os.pathsep) if not shutil.which("token-lsp", path=folder)]
    command = [shutil.which("node"), EXTENSION / "test/scenario.mjs", workspace]
    env = os.environ | {"PATH": os.pathsep.join(folders)}
    result = subprocess.run(command, env=env, capture_output=True, encoding="utf-8", timeout=600)
    assert result.returncode == 0, result.stderr
    seen = json.loads(result.stdout)
    assert "not on PATH" in seen["offer"]
    assert headline in seen["hint"] and headline in seen["lens"] and seen["status"] == headline
    assert "Context limit: 128,000" in seen["hover"]
    assert seen["selection"] == f"{headline} · {o200k('# Role')} selected"
    assert seen["colours"][0] != seen["colours"][1]
    assert "≈" in seen["skill"] and "claude-sonnet" in seen["skill"]
    assert "of the window" in seen["comparison"] and "Rules" in seen["tree"]
    assert seen["picked"].endswith("gpt-4.1-nano") and seen["afterCrash"] == seen["picked"]
