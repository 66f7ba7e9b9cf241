import random
import re

import pytest

import token_lsp
from tests.support import texts
from tests.support.references import o200k

FILLER = "Some words that take up room in the budget.\n"
HEAD = "---\nmodel: gpt-4o\n---\n"


def test_trimmed_text_fits_keeps_what_is_protected_and_is_balanced():
    kept = "# Keep me\n\nAlways here.\n\n```\na\n\n# b\n```\n\n"
    fitted = 0
    for seed in range(120):
        chance = random.Random(seed)
        before, after = (re.sub(r"\A#+", "#", texts.prompt(chance, chance.randint(100, 2500))) + "\n" for _ in range(2))
        text, budget = HEAD + before + kept + after, chance.randint(10, 900)
        result = token_lsp.trim(text, budget=budget, keep=["keep me"])
        assert result.fits == (o200k(kept) <= budget)
        if not result.fits:
            assert result.text == text and result.reason
            continue
        fitted += bool(result.dropped)
        assert result.text.startswith(HEAD) and kept in result.text
        assert result.count.tokens == o200k(result.text.removeprefix(HEAD)) <= budget
        assert len(re.findall("^```", result.text, re.MULTILINE)) % 2 == 0
        assert result.text.count("<example>") == result.text.count("</example>")
        remaining = iter(text.splitlines())
        assert all(line in remaining for line in result.text.splitlines())
    assert fitted > 40


def test_sections_go_first_and_then_paragraphs():
    parts = [
        f"# A\n{FILLER}\n",
        f"{FILLER}\n",
        f"## A2\n{FILLER}\n{FILLER}\n",
        f"<b1>\n# In\n{FILLER}\n# In\n{FILLER}</b1>\n",
    ]
    for size in (3, 2, 1):
        result = token_lsp.trim("".join(parts), budget=o200k("".join(parts[: size + 1])) - 1)
        assert result.text == "".join(parts[:size])
    assert result.dropped == ('the section "<b1>" at line 11', 'the section "A2" at line 6', "the paragraph at line 4")
    assert not token_lsp.trim("".join(parts), budget=5).fits


def test_an_approximate_count_fits_at_its_high_end():
    result = token_lsp.trim(texts.prompt(random.Random(1), 5000), model="grok-4", budget="0.4k")
    assert result.count.approximate and result.count.tokens < result.count.high <= 400


def test_a_template_block_is_not_split():
    text = f"{FILLER}\n{{% if a %}}\n\n{FILLER}\n# B\n{FILLER}\n{{% endif %}}\n"
    assert token_lsp.trim(text, budget=30, path="a.j2").text == f"{FILLER}\n"


@pytest.mark.parametrize(
    ("name", "head", "message", "tail"),
    [
        ("a.prompty", HEAD, "{0}:\n{1}\n", ""),
        ("a.prompt", HEAD, '{{{{role "{0}"}}}}\n{1}\n', ""),
        ("a.prompt.yml", "model: gpt-4o\nmessages:\n", "  - role: {0}\n    content: {1}\n", "testData: []\n"),
    ],
)
def test_a_chat_loses_its_oldest_turns(project, name, head, message, tail):
    roles = ("system", "user", "assistant", "user", "assistant", "user")
    messages = [message.format(role, f"Message {index}. {FILLER.strip()}") for index, role in enumerate(roles)]
    project.write(name, head + "".join(messages) + tail)
    for budget, kept in ((90, (0, 3, 4, 5)), (50, (0, 5))):
        assert project.run("trim", name, "--budget", budget).stdout == head + "".join(messages[i] for i in kept) + tail
    refused = project.run("trim", name, "--budget", 20)
    assert (refused.exit_code, refused.stdout) == (1, "") and "cannot be dropped" in refused.stderr


def test_the_command_keeps_line_ends_and_never_writes_the_file(project):
    project.write("token-lsp.toml", 'keep = ["C"]')
    text = f"# A\n{FILLER}# B\n{FILLER}# C\n{FILLER}".replace("\n", "\r\n")
    path = project.write("a.md", text)
    result = project.run("trim", "a.md", "--budget", 30)
    assert result.stdout_bytes.decode() == re.sub("# B.*?(?=# C)", "", text, flags=re.DOTALL)
    assert 'dropped the section "B"' in result.stderr
    with path.open("ab") as same:
        assert project.spawn("trim", "a.md", "--budget", 30, stdout=same).returncode == 2
    assert path.read_bytes() == text.encode()
