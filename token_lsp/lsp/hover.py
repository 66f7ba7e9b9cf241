"""What a hover says. These run in a thread, as some of them count."""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from token_lsp.analysis.measure import measure
from token_lsp.analysis.report import Report
from token_lsp.lsp import boundaries
from token_lsp.lsp.markup import Markup
from token_lsp.lsp.tracked import Analysis
from token_lsp.project.agents import always_loaded, description_of
from token_lsp.prompts.blocks import block_at
from token_lsp.prompts.formats import claude

_HEAVIEST = 5
_MOST_ROWS = 20
_AGENTS_FOLDERS = (".claude", ".cursor", ".github")  # Their files belong to the folder above.


@dataclass
class Hover:
    analysis: Analysis
    markup: Markup
    may_wait: Callable[[], bool]
    is_final: bool = True  # False if waiting would give a better answer.

    @property
    def report(self) -> Report:
        return self.analysis.report

    def at(self, line: int, with_boundaries: bool) -> str:
        blocks = list(self._summary()) if is_summary_line(self.report, line) else []
        blocks += list(self._named_parts(line)) or ([] if blocks else list(self._block(line)))
        if with_boundaries and self.report.count:
            blocks.append(self._boundaries(line))
        return "\n\n".join(block for block in blocks if block)

    def _summary(self) -> Iterator[str]:
        report, markup = self.report, self.markup
        document, count = report.document, report.count
        if count is None:
            yield markup.sentence(document.problems[-1].message)
            return
        yield f"{markup.strong(str(count))} for {markup.name(report.target.label)}"
        yield markup.bullets(self._facts())
        # Of nested sections that weigh about the same, the inner ones say more.
        parts = [s for s in report.sections if s.tokens < 0.9 * count.tokens and (s.kind != "text" or s.tokens > 1)]
        if heaviest := heapq.nlargest(_HEAVIEST, parts or report.sections[1:], key=lambda s: s.tokens):
            yield markup.strong("Heaviest sections")
            yield markup.bullets(f"{self._figure(s.tokens)} {markup.name(s.title)}" for s in heaviest)
        if document.format is claude.SKILL:
            always = self._measure(description_of(document)).count
            yield f"Its name and description, {always}, are loaded on every request."
        yield markup.sentence(document.format.note or "")
        if not document.is_prompt:  # It gets no diagnostics, so this is the only place to say so.
            yield from (markup.sentence(p.message) for p in document.problems if p.message.startswith("In "))
        elif document.format.agent and document.source.path and self.analysis.buffer.is_in_sync:
            yield from self._agent(document.format.agent)

    def _facts(self) -> Iterator[str | None]:
        report, markup = self.report, self.markup
        target, count, prompt = report.target, report.count, report.document.prompt
        if count is None or prompt is None:
            return
        if target.name:
            yield f"Model: {markup.name(target.label)}, from {markup.sentence(target.model_layer.origin.label)}"
        yield f"Tokenizer: {markup.name(count.profile)}, {count.method}"
        if count.reason:
            yield f"Range: {count.low:,} to {count.high:,}"
            yield f"Not exact: {markup.sentence(count.reason)}"
        if report.overhead.tokens:
            unsure = " (its rule for this model is not published)" * report.overhead.approximate
            yield f"Overhead: {report.overhead} for the provider's framing of the messages{unsure}"
        if prompt.template:
            unfilled = ", ".join(map(markup.name, prompt.unresolved[:_MOST_ROWS]))
            how = "rendered with its sample values" if prompt.template == "rendered" else "counted as written"
            yield f"Template: {how}" + f"; unfilled: {unfilled}" * bool(unfilled)
        window = target.model and target.model.context
        cap = target.model and target.model.input
        yield f"Context limit: {f'{window:,}' if window else 'unknown'}" + (f", input up to {cap:,}" if cap else "")
        yield f"Reserved for the reply: {target.reserved:,}" if window else None
        if target.budget is not None:
            source = target.budget_layer.origin.label if target.budget_layer else "the model's limits"
            yield f"Budget: {target.budget:,}, from {markup.sentence(source)}"
            left, used = (
                target.budget - report.used,
                report.use_of(target.budget),
            )
            yield f"{'Left' if left >= 0 else 'Over by'}: {report.show(abs(left))} ({used} used)"
        yield f"Cost per call: {report.show_cost()} for the input" if report.cost is not None else None

    def _agent(self, agent: str) -> Iterator[str]:
        document, pipeline = self.report.document, self.analysis.pipeline
        assert document.source.path
        inside = pipeline.files.folders_down_to(document.source.path.parent)[1:]
        folder = next((p.parent for p in inside if p.name in _AGENTS_FOLDERS), document.source.path.parent)
        loaded = always_loaded(agent, folder, replace(pipeline, files=pipeline.files.afresh()), document, self.may_wait)
        self.is_final &= loaded.total.is_final
        if not loaded.items:
            return
        yield self.markup.strong(f"{loaded.agent.name} always loads {loaded.total.count}")
        rows = [
            f"{item.report.count.show()} {self.markup.name(pipeline.files.shown(item.path))}"
            + ("" if item.part == "file" else f" ({item.part})")
            for item in loaded.items
            if item.report.count
        ]
        more = f"and {len(rows) - _MOST_ROWS:,} more; see `token-lsp count --agent {agent}`"
        yield self.markup.bullets([*rows[:_MOST_ROWS], more if len(rows) > _MOST_ROWS else None])

    def _named_parts(self, line: int) -> Iterator[str]:
        report, markup = self.report, self.markup
        for section in report.sections:
            if section.line == line and section.kind != "text":
                what = "Message" if section.kind == "message" else "Section"
                yield f"{what} {markup.name(section.title)}: {self._figure(section.tokens)}"
        for include, tokens in report.includes:
            if include.line == line:
                others = len(include.texts) - 1
                nested = f", with the {others:,} file{'s' * (others > 1)} that it includes" * bool(others)
                name = markup.name(report.document.source.files.shown(include.path))
                yield f"{name} adds {self._figure(tokens)}{nested}"

    def _block(self, line: int) -> Iterator[str]:
        prompt = self.report.document.prompt
        if prompt and (block := block_at(prompt, line)) and (count := self._measure(block.text).count):
            yield f"{block.kind.capitalize()}: {self.markup.strong(str(count))} ({self.report.share(count.tokens)})"

    def _boundaries(self, line: int) -> str:
        tokenizer = self.report.tokenizer
        if not tokenizer or not boundaries.can_split(self.report):
            return boundaries.NOT_EXACT
        if not tokenizer.instant and not self.may_wait():
            self.is_final = False
            return "The tokenizer is busy; hover again for the token boundaries."
        return " ".join(
            f"{self.markup.name(piece)} {id_}"
            for id_, piece in boundaries.pieces(self.report, self.analysis.buffer.content(line))
        )

    def _figure(self, tokens: int) -> str:
        return f"{self.report.show_part(tokens)} token{'s' * (tokens != 1)} ({self.report.share(tokens)})"

    def _measure(self, text: str) -> Report:
        report = self.analysis.vouch_for(measure(self.report.document.excerpt(text), self.may_wait))
        self.is_final &= report.is_final
        return report


def is_summary_line(report: Report, line: int) -> bool:
    """The first line, and those of our settings."""
    layers = report.document.settings.layers
    return line == 0 or any(line in layer.lines.values() for layer in layers)
