"""Gemini CLI's memory files, agents and commands."""

import re
from collections.abc import Iterator
from functools import cache

from token_lsp.diagnostics import Diagnostic
from token_lsp.prompts.format import Format, project_of, reader, variables_in
from token_lsp.prompts.front_matter import FrontMatter
from token_lsp.prompts.includes import (
    AT_PATH,
    IncludeRule,
    Node,
    Walk,
    expansion_too_large,
    is_clearly_a_file,
    path_in,
)
from token_lsp.prompts.line_map import LineMap, Run, align
from token_lsp.prompts.prompt import Passage, Prompt, Source
from token_lsp.text import MAX_DOCUMENT_BYTES, printable

_MODEL = "gemini-2.5-pro"

_IMPORTS = IncludeRule(
    AT_PATH,
    depth=5,
    spellings=lambda written: [written] if re.match(r"\.{0,2}/|.*\.\w+$", written) else [],
    needs=is_clearly_a_file,
    repeats=True,
)
_INJECTED_FILES = IncludeRule(
    re.compile(r"@\{(?P<path>[^{}\n]{1,400})\}"),
    depth=1,
    spellings=lambda written: [written.strip()],
    folders=project_of(".gemini"),
    follows=lambda path: False,
    in_code=True,
    repeats=True,
)
_ARGUMENTS = re.compile(r"\{\{(?P<name>args)\}\}|(?P<command>!\{(?:[^{}\n]|\{\{args\}\}){1,300}\})")


def _read_memory(source: Source) -> Prompt:
    """Gemini CLI puts each import in the place of its mention, between two comments."""
    written = source.passage(source.text, 0, "as written")
    walk = Walk(source, written, _IMPORTS)
    if not walk.root.children:
        return Prompt([written], problems=walk.problems)

    def pieces(node: Node) -> Iterator[str]:
        at, size = 0, len(node.layout.text)
        for found, child in node.children:
            path = path_in(found)
            imported = f"<!-- Imported from: {path} -->\n{spliced(child)}\n<!-- End of import from: {path} -->"
            if (size := size + len(imported)) > MAX_DOCUMENT_BYTES:
                raise expansion_too_large()
            yield from (node.layout.text[at : found.offset], imported)
            at = found.offset + len(found.match[0])
        yield node.layout.text[at:]

    @cache
    def spliced(node: Node) -> str:
        return "".join(pieces(node))

    runs, added = [Run(0, 0)], 0
    for found, child in walk.root.children:
        runs.append(Run(found.line + added, found.line, own=False))
        added += spliced(child).count("\n") + 2
        runs.append(Run(found.line + added, found.line))
    passage = Passage(source.layouts.of("body", spliced(walk.root)), LineMap(runs))
    return Prompt([passage], walk.includes(spliced=True), problems=walk.problems)


def _read_command(source: Source) -> Prompt:
    import tomllib

    try:
        text = tomllib.loads(source.text).get("prompt")
        cause = "it has no `prompt`"
    except (ValueError, RecursionError) as error:
        text, cause = None, f"it is not valid TOML: {printable(str(error), 200)}"
    if not isinstance(text, str):
        problem = Diagnostic("bad-setting", "warning", 0, f"The whole file is counted, as {cause}.")
        return Prompt([source.whole_passage()], problems=[problem])
    key = re.search(r"""^[ \t]*prompt[ \t]*=[ \t]*(?:(?:"{3}|'{3})\n)?""", source.text, re.MULTILINE)
    start = key.end() if key else 0
    lines = align(text, source.text[start:], source.text.count("\n", 0, start))
    passage = Passage(source.layouts.of("body", text), lines)
    walk, unfilled = Walk(source, passage, _INJECTED_FILES), variables_in(passage, _ARGUMENTS)
    return Prompt([passage], walk.includes(), unfilled, "as-written" if unfilled else None, walk.problems)


MEMORY = Format("gemini-memory", r"gemini\.md", _read_memory, default_model=_MODEL, agent="gemini")
AGENT = Format("gemini-agent", r"\.gemini/agents/[^/]*\.md", reader(), default_model=_MODEL)
COMMAND = Format(
    "gemini-command",
    r"\.gemini/commands/.*\.toml",
    _read_command,
    header=lambda text: FrontMatter(),
    has_front_matter=False,
    default_model=_MODEL,
)
