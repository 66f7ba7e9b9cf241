"""After any edits, the count is the reference's count of the whole text, and the sections add up to it."""

import random
from itertools import pairwise

import pytest

import token_lsp
from tests.support import references, texts
from token_lsp.analysis.measure import measure
from token_lsp.files import Files
from token_lsp.project.pipeline import RAW, Pipeline
from token_lsp.prompts.layout import Layout
from token_lsp.settings.layers import Origin, read_layer

BUILT_IN = {
    "gpt-4o": lambda: references.o200k,
    "gpt-4": lambda: references.cl100k,
    "claude-sonnet-4-5": lambda: references.claude("3.0"),
    "claude-opus-4-7": lambda: references.claude("4.7"),
    "claude-opus-5": lambda: references.claude("4.8"),
}


@pytest.fixture(scope="module", params=[*BUILT_IN, *references.FILES])
def tokenizer(request):
    """Our settings for it, and its reference."""
    if request.param in BUILT_IN:
        return {"model": request.param}, BUILT_IN[request.param]()
    path, reference, pattern = references.FILES[request.param]
    return {"tokenizer": str(path()), "pattern": pattern}, reference(path())


def test_counts_follow_edits(tokenizer):
    settings, reference = tokenizer
    pipeline = Pipeline(Files(None), flags=[read_layer(settings, "flag", Origin("flag", "the test"))], format=RAW)
    is_claude = "claude" in settings.get("model", "")
    for seed in range(2 if is_claude else 8):
        chance = random.Random(seed)
        text, layouts = texts.prompt(chance, 2000 if is_claude else 6000) + texts.awkward(chance, 30), None
        for _ in range(25):
            start, end, new = texts.edit(chance, text)
            text = text[:start] + new + text[end:]
            document = pipeline.prepare(text, None, layouts)
            report, layouts = measure(document), document.source.layouts
            assert report.count.tokens == reference(text)
            assert report.count.method == ("reconstructed" if is_claude else "exact")
            assert sum(section.tokens for section in report.sections if section.depth == 0) == report.count.tokens


def test_counts_of_whole_files(tokenizer):
    settings, reference = tokenizer
    contents = ["", *(path.read_text(encoding="utf-8-sig") for path in texts.corpus())]
    assert [count.tokens for count in token_lsp.count_many(contents, **settings)] == list(map(reference, contents))


def test_an_edited_layout_has_the_sections_of_a_fresh_one():
    def sections(layout):
        outline = layout.outline
        edges = [[layout.offsets[index] for index in column] for column in (outline.firsts, outline.ends)]
        return outline.titles, outline.depths, edges, layout.code_lines()

    for seed in range(60):
        chance = random.Random(seed)
        layout = Layout(texts.prompt(chance, 4000) + texts.awkward(chance, 60))
        for _ in range(25):
            start, end, new = texts.edit(chance, layout.text)
            layout = layout.edited(layout.text[:start] + new + layout.text[end:])
            assert "".join(chunk.text for chunk in layout.chunks) == layout.text
            assert sections(layout) == sections(Layout(layout.text))


def test_an_edit_makes_few_new_chunks():
    chance = random.Random(1)
    layout = Layout(texts.prompt(chance, 200_000))
    assert len(layout.chunks) > 400
    for _ in range(50):
        at = chance.randrange(len(layout.text))
        edited = layout.edited(layout.text[:at] + "x" + layout.text[at:])
        assert sum(len(chunk.text) for chunk in set(edited.chunks) - set(layout.chunks)) < 3000
        layout = edited


def test_each_section_has_the_count_of_its_own_text(project):
    text = texts.prompt(random.Random(2), 8000)
    sections, lines = project.entry("a.prompt.md", text)["sections"], text.splitlines(keepends=True)
    starts = [*(section["line"] - 1 for section in sections), len(lines)]
    assert len(sections) > 2
    assert [s["tokens"] for s in sections] == [references.o200k("".join(lines[a:b])) for a, b in pairwise(starts)]


def test_headings_are_those_that_commonmark_finds():
    from markdown_it import MarkdownIt

    text = texts.prompt(random.Random(3), 50_000).replace("example>", "p>\n")
    text += "\nOver\n===\n\nUnder\n---\n\n#no\n\n    # code\n\n````\n```\n# in\n````\n<!--\n# out\n-->\n## Closed ##\n"
    tokens = MarkdownIt().parse(text)
    expected = [(a.map[0], b.content) for a, b in pairwise(tokens) if a.type == "heading_open"]
    layout = Layout(text)
    assert [
        (layout.lines[at], title) for at, title in zip(layout.outline.firsts, layout.outline.titles, strict=True)
    ] == expected
