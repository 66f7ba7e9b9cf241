"""Claude Code's memory files, subagents and commands, and skills."""

import re
from collections.abc import Hashable

from token_lsp.prompts import front_matter
from token_lsp.prompts.format import Format, HostLimit, project_of, reader
from token_lsp.prompts.includes import AT_PATH, IncludeRule, is_clearly_a_file
from token_lsp.prompts.line_map import LineMap, Run
from token_lsp.prompts.prompt import Passage, Source

_MODEL = "sonnet"
_COMMENT_END = re.compile(r"-->(?:[ \t]*(?:\n|\Z))?")
_ARGUMENTS = re.compile(r"\$(?P<name>ARGUMENTS|\d(?![\d,]|\.\d))|(?<!\S)(?P<command>!`[^`\n]{1,300}`)")


def _without_comments(source: Source, name: Hashable, text: str, first_line: int) -> tuple[str, LineMap]:
    """Claude Code drops HTML comments that start a line, unless they are in a code block."""
    runs, pieces = [Run(0, first_line)], []
    at = sent_lines = dropped_lines = 0
    if "<!--" in text:
        layout = source.layouts.of(("with comments", name), text)
        for first in layout.outline.comments:
            start = layout.offsets[first]
            if end := _COMMENT_END.search(text, start):
                pieces.append(text[at:start])
                sent_lines += pieces[-1].count("\n")
                dropped_lines += text.count("\n", start, end.end())
                runs.append(Run(sent_lines, first_line + sent_lines + dropped_lines))
                at = end.end()
    return "".join([*pieces, text[at:]]), LineMap(runs)


def _memory(source: Source) -> Passage:
    text, lines = _without_comments(source, "body", source.body, source.header.body_line)
    return Passage(source.layouts.of("body", text), lines)


_IMPORTS = IncludeRule(
    AT_PATH,
    depth=4,
    needs=is_clearly_a_file,
    content=lambda source, path, text: _without_comments(
        source,
        path,
        text[front_matter.fenced(text).body_offset :] if path.suffix.lower() == ".md" else text,
        0,
    )[0],
)
_FILE_MENTIONS = IncludeRule(AT_PATH, depth=1, folders=project_of(".claude"), follows=lambda path: False)

MEMORY = Format(
    "claude-memory",
    r"claude(?:\.local)?\.md|\.claude/rules/.*\.md",
    reader(_memory, _IMPORTS),
    default_model=_MODEL,
    agent="claude",
    limits=[
        HostLimit("claude-memory-bytes", "bytes", "file", "error", "Claude Code skips a larger file."),
        HostLimit(
            "claude-memory-lines",
            "lines",
            "body",
            "warning",
            "Claude Code loads it all, but follows it less well.",
        ),
    ],
)
AGENT = Format("claude-agent", r"\.claude/agents/.*\.md", reader(), default_model=_MODEL)
COMMAND = Format(
    "claude-command",
    r"\.claude/commands/.*\.md",
    reader(includes=_FILE_MENTIONS, variables=_ARGUMENTS),
    default_model=_MODEL,
)

_SPLIT_IT = "The agent loads it all on each use; move detail to files that the skill refers to."
SKILL = Format(
    "skill",
    r"skill\.md",
    reader(variables=re.compile(r"\$(?P<name>ARGUMENTS)|(?<!\S)(?P<command>!`[^`\n]{1,300}`)")),
    default_model=_MODEL,
    note="This is the body, which loads when the skill is used. Files that it refers to load on demand.",
    limits=[
        HostLimit("skill-tokens", "tokens", "body", "warning", _SPLIT_IT),
        HostLimit("skill-lines", "lines", "body", "warning", _SPLIT_IT),
        HostLimit(
            "skill-description-characters",
            "characters",
            "description",
            "error",
            "Hosts refuse the skill, or cut the description.",
        ),
    ],
)
