"""The paragraph or code block that a line of the file is in."""

from typing import Literal, NamedTuple

from token_lsp.prompts.prompt import Prompt


class Block(NamedTuple):
    kind: Literal["paragraph", "code block"]
    text: str


def block_at(prompt: Prompt, source_line: int) -> Block | None:
    """None on a blank line, and on text that is not sent."""
    for passage in prompt.passages:
        layout, line = passage.layout, passage.lines.sent(source_line)
        if line > layout.lines[-1] or passage.lines.source(line) != source_line:
            continue
        lines, code = layout.text.split("\n"), layout.code_lines()
        if fenced := next((span for span in code if line in span), None):
            return Block("code block", "\n".join(lines[fenced.start : fenced.stop]))
        if not lines[line].strip():
            continue
        outline = layout.outline
        others = {
            layout.lines[first] for first, kind in zip(outline.firsts, outline.kinds, strict=True) if kind != "text"
        }
        others.update(edge for span in code for edge in (span.start, span.stop - 1))
        start, end = line, line + 1
        while start and lines[start - 1].strip() and start - 1 not in others:
            start -= 1
        while end < len(lines) and lines[end].strip() and end not in others:
            end += 1
        return Block("paragraph", "\n".join(lines[start:end]))
    return None
