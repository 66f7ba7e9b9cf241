"""Seeded texts: realistic prompts made from Python's own documentation and code, and awkward fragments."""

import argparse
import inspect
import os
import re
import textwrap
from functools import cache
from pathlib import Path
from pydoc_data.topics import topics

FRAGMENTS = (
    *("\n", "\n\n", "\n\n\n", " ", "   ", "\t", " \n", "\n  ", "\f", "\u2028", "\u00a0", "\x85", "\n/", "/", "//"),
    *("\n# Title\n", "\n## Sub title ##\n", "#", "\nUnder\n===\n", "\n---\n", "\n```\n", "\n```py\n", "\n~~~\n", "`"),
    *("\n<rules>\n", "\n</rules>\n", "</rules>", "\n<a1 b='c'>\n", "</a1>\n", "\n<!--", "-->", "\n- ", "\n1. "),
    *("word", " the", "It's", "'ll", "CAPS", "camelCase", "123", "4567", ".", "...", ",", '"', "-----", "?!", "(x)"),
    *("ñu", "e\u0301", "😀", "👩‍👩‍👧", "中文句子。", "こんにちは", "Привет", "مرحبا", "한국어", "½", "\ufffd"),
    *("<|endoftext|>", "<think>", "<|im_start|>", "</s>", "[CLS]", " " * 700, "x" * 90, 'ab,"cd" ' * 600),
)


@cache
def _material():
    prose = " ".join(" ".join(topics.values()).split())
    sentences = sorted(set(re.findall(r"(?<=\. )[A-Z][^.*=|+]{30,220}\.", prose)))
    return sentences, inspect.getsource(argparse).splitlines()


def prompt(chance, size):
    """Markdown with about 2,500 headings to the megabyte, as real agent files have."""
    sentences, code = _material()
    parts, length = [], 0

    def phrase(most):
        words = chance.choice(sentences).split()
        start = chance.randrange(max(len(words) - most, 1))
        return " ".join(words[start : start + chance.randint(2, most)]).capitalize()

    while length < size:
        kind = chance.random()
        if kind < 0.33 or not parts:
            part = f"{'#' * chance.choice((1, 2, 2, 3, 3, 3))} {phrase(5)}"
        elif kind < 0.6:
            part = " ".join(chance.sample(sentences, chance.randint(1, 3)))
        elif kind < 0.87:
            part = "\n".join(f"- **{phrase(2)}**: {phrase(9)}" for _ in range(chance.randint(2, 5)))
        elif kind < 0.97:
            start = chance.randrange(len(code))
            part = f"```python\n{textwrap.dedent(chr(10).join(code[start : start + chance.randint(2, 9)]))}\n```"
        else:
            part = f"<example>\n{phrase(12)} → {chance.randrange(10**5)} ✅\n</example>"
        parts.append(part)
        length += len(part) + 2
    return "\n\n".join(parts) + "\n"


def awkward(chance, pieces):
    return "".join(chance.choices(FRAGMENTS, k=pieces))


def edit(chance, text):
    """A start, an end and the text to put between them."""
    start = chance.randint(0, len(text))
    end = min(start + chance.choice((0, 0, 1, 2, 10, 900)), len(text))
    return start, end, awkward(chance, chance.choice((0, 1, 1, 2, 6)))


def corpus():
    """The examples, and every file under TOKEN_LSP_TEST_CORPUS if that names a folder of real prompts."""
    folders = [Path(__file__).parents[2] / "examples", *filter(None, [os.environ.get("TOKEN_LSP_TEST_CORPUS")])]
    paths = (path for folder in folders for path in sorted(Path(folder).rglob("*")))
    return [path for path in paths if path.is_file() and path.suffix != ".pyc"]
