import json
import os

import pytest

from tests.support.project import codes
from tests.support.references import o200k

GPT = ("--model", "gpt-4o")
TONE = "Be warm, and be brief.\n"


def test_claude_imports_count_once_each(project):
    project.write("AGENTS.md", "See @docs/my\\ tone.md.\n")
    project.write("docs/my tone.md", TONE)
    text = "# A\n@AGENTS.md\n# B\n@AGENTS.md\n"
    entry = project.entry("CLAUDE.md", text, *GPT)
    added = o200k("See @docs/my\\ tone.md.\n") + o200k(TONE)
    assert entry["includes"] == [{"path": "AGENTS.md", "line": 2, "tokens": added}]
    assert (entry["tokens"], entry["sections"][0]["tokens"]) == (
        o200k(text) + added,
        o200k("# A\n@AGENTS.md\n") + added,
    )


def test_what_names_no_file_is_ordinary_text(project):
    project.write("tone.md", TONE)
    project.write("src/a.py", "")
    text = "@someone, @scope/package, me@tone.md, @/components/Button, @src `@tone.md`\n```\n@tone.md\n```\n"
    entry = project.entry("CLAUDE.md", text, *GPT)
    assert (entry["tokens"], entry["includes"], codes(entry)) == (o200k(text), [], [])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.prompt.md",
            "See [it](my%20docs/tone.md#top), [web](https://a.invalid/tone.md), [gone](gone.md), [me](a.prompt.md)",
        ),
        ("a.prompt.md", "See [it](<my docs/tone.md>) and ![picture](other.md) in [here](./my%20docs)"),
        (".github/a.instructions.md", "See #file:../tone.md."),
        (".claude/commands/a.md", "See @tone.md"),
        (".cursor/rules/a.mdc", "See @tone.md"),
        ("prompts/a.j2", "{{ x }}{% include 'tone.md' %}{# {% include 'other.md' %} #}"),
    ],
)
def test_attached_files(project, name, text):
    for file in ("tone.md", "my docs/tone.md", "other.md"):
        project.write(file, TONE)
    entry = project.entry(name, text, *GPT)
    assert (entry["tokens"], len(entry["includes"]), codes(entry)) == (o200k(text) + o200k(TONE), 1, [])


def test_gemini_splices_imports_in(project):
    project.write("tone.md", f"# Inner\n{TONE}")
    entry = project.entry("GEMINI.md", "# A\nSee @./tone.md now\n# B\n", *GPT)
    sent = f"# A\nSee <!-- Imported from: ./tone.md -->\n# Inner\n{TONE}\n"
    sent += "<!-- End of import from: ./tone.md --> now\n# B\n"
    assert entry["tokens"] == o200k(sent)
    assert [(section["title"], section["line"]) for section in entry["sections"]] == [("A", 1), ("B", 3)]


def test_the_budget_runs_out_on_the_include(project):
    project.write("tone.md", TONE * 50)
    [found] = project.entry("CLAUDE.md", "One\nTwo\n@tone.md\nFour\n", *GPT, "--budget", "100")["diagnostics"]
    assert (found["code"], found["line"]) == ("over-budget", 3)


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("./gone.md", "does not exist"),
        ("loop.md", "cycle"),
        ("1.md", "deeper than the limit of 4"),
        ("../secret.md", "outside the workspace"),
        ("link.txt", "outside the workspace"),
        ("~/notes.md", "outside the workspace"),
        ("pipe.md", "not a regular file"),
        ("folder.md", "not a regular file"),
        ("binary.md", "binary"),
    ],
)
def test_bad_includes_get_a_diagnostic(project, written, said):
    project.write("loop.md", "@CLAUDE.md")
    for number in range(1, 6):
        project.write(f"{number}.md", f"@{number + 1}.md")
    (project.root / "link.txt").symlink_to(project.write("../secret.md", "secret " * 999))
    os.mkfifo(project.root / "pipe.md")
    project.write("folder.md/a", "")
    project.write("binary.md", b"\0\0")
    entry = project.entry("CLAUDE.md", f"First\n@{written}\n", *GPT)
    [found] = entry["diagnostics"]
    assert (found["code"], found["line"]) == ("include", 2) and said in found["message"]
    assert entry["tokens"] < 50


def test_only_the_user_can_widen_the_workspace(project):
    project.write("../common/tone.md", TONE)
    entry = project.entry("CLAUDE.md", "@../common/tone.md", *GPT, "--allow-path", "../common")
    assert (entry["includes"][0]["tokens"], codes(entry)) == (o200k(TONE), [])


@pytest.mark.parametrize(
    ("name", "file", "tag", "levels", "times"),
    [
        ("a.j2", "{}.j2", "{{% include '{}.j2' %}}", 30, 2),
        ("a.prompt", "_{}.prompt", "{{{{> {}}}}}", 30, 2),
        ("GEMINI.md", "{}.md", "@./{}.md ", 4, 200),
    ],
)
def test_an_include_that_multiplies_at_each_level(project, name, file, tag, levels, times):
    for level in range(levels):
        project.write(file.format(level), tag.format(level + 1) * times)
    project.write(file.format(levels), TONE)
    entry = project.entry(name, tag.format(0), *GPT)
    assert (codes(entry), entry["tokens"]) == (["too-large"], None)
    assert "16 MiB" in entry["diagnostics"][0]["message"]


SKILL = "---\nname: notes\ndescription: Writes notes.\n---\nA long body.\n"
ALWAYS = "---\nalwaysApply: true\napplyTo: '**'\n---\n" + TONE
SOMETIMES = "---\npaths: [a]\nglobs: a\napplyTo: '*.py'\n---\n" + TONE


@pytest.mark.parametrize(
    ("agent", "expected"),
    [
        (
            "claude",
            {
                "CLAUDE.md": ["@tone.md\n", TONE],
                ".claude/rules/a.md": [TONE],
                ".claude/skills/n/SKILL.md": ["notes: Writes notes."],
                "app/CLAUDE.md": ["@../tone.md\n"],
            },
        ),
        ("codex", {"AGENTS.md": [TONE], "app/AGENTS.override.md": [TONE]}),
        ("gemini", {"GEMINI.md": [TONE]}),
        (
            "copilot",
            {
                ".github/copilot-instructions.md": [TONE],
                "AGENTS.md": [TONE],
                ".github/instructions/a.instructions.md": [ALWAYS],
                ".claude/skills/n/SKILL.md": ["notes: Writes notes."],
            },
        ),
        ("cursor", {"AGENTS.md": [TONE], ".cursor/rules/a.mdc": [TONE], "app/AGENTS.md": [TONE]}),
    ],
)
def test_what_an_agent_always_loads(project, agent, expected):
    plain = ("tone.md", "AGENTS.md", "app/AGENTS.md", "app/AGENTS.override.md", "GEMINI.md", "other/CLAUDE.md")
    for name in (*plain, ".github/copilot-instructions.md"):
        project.write(name, TONE)
    for name in (".claude/rules/{}.md", ".cursor/rules/{}.mdc", ".github/instructions/{}.instructions.md"):
        project.write(name.format("a"), ALWAYS)
        project.write(name.format("b"), SOMETIMES)
    project.write("CLAUDE.md", "@tone.md\n")
    project.write("app/CLAUDE.md", "@../tone.md\n")
    project.write(".claude/skills/n/SKILL.md", SKILL)
    result = json.loads(project.run("count", "--agent", agent, "app", *GPT, "--format", "json").stdout)
    counts = {name: sum(map(o200k, parts)) for name, parts in expected.items()}
    assert {entry["path"]: entry["tokens"] for entry in result["files"]} == counts
    assert result["agent"]["tokens"] == sum(counts.values())
    assert f"always loads {sum(counts.values())} tokens" in project.run("count", "--agent", agent, "app", *GPT).stdout
