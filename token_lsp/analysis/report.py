"""The result of the pipeline. Hints, hovers and every output format are views of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from token_lsp.analysis.document import Document
from token_lsp.analysis.overhead import Overhead
from token_lsp.analysis.tally import Row, Section
from token_lsp.analysis.target import Target
from token_lsp.diagnostics import Diagnostic
from token_lsp.lazy import cached_property
from token_lsp.prompts.outline import DEEPEST
from token_lsp.prompts.prompt import Include
from token_lsp.tokenizers.profile import Count, Tokenizer


@dataclass(frozen=True)
class Report:
    document: Document
    target: Target
    count: Count | None = None  # None if the file is past a limit.
    overhead: Overhead = Overhead()  # noqa: RUF009
    section_rows: Sequence[Row] = ()
    includes: Sequence[tuple[Include, int]] = ()
    diagnostics: Sequence[Diagnostic] = ()
    tokenizer: Tokenizer | None = None
    is_final: bool = True  # Otherwise an estimate stands in for a count that is on its way.
    parts_are_shares: bool = False  # The total is as `count` says, but the sections only share it out.
    provider: str | None = None

    @cached_property
    def sections(self) -> list[Section]:
        return list(map(Section._make, self.section_rows))

    @property
    def used(self) -> int:
        """What is checked against the budget."""
        return (self.count.tokens if self.count else 0) + self.overhead.tokens

    @property
    def cost(self) -> float | None:
        return self.target.model.cost(self.used) if self.count and self.target.model else None

    @property
    def fits(self) -> bool:
        """Whether it is sure to."""
        budget = self.target.budget
        return self.count is not None and (budget is None or self.count.high + self.overhead.tokens <= budget)

    @property
    def is_approximate(self) -> bool:
        """Whether figures that include the overhead are."""
        return self.overhead.approximate or bool(self.count and self.count.approximate)

    def show(self, tokens: int) -> str:
        """A figure that was worked out from `used`."""
        return self._show(tokens, self.overhead.approximate)

    def show_part(self, tokens: int) -> str:
        return self._show(tokens, self.parts_are_shares)

    def _show(self, tokens: int, approximate: bool) -> str:
        shown = self.count.show(tokens) if self.count else f"{tokens:,}"
        return f"≈{shown}" if approximate and not shown.startswith("≈") else shown

    def share(self, tokens: int) -> str:
        return percent(tokens, self.count.tokens if self.count else 0)

    def use_of(self, limit: int) -> str:
        return percent(self.used, limit, self.is_approximate)

    def show_cost(self) -> str | None:
        return None if self.cost is None else "≈" * self.is_approximate + dollars(self.cost)

    def headline(self) -> str:
        """`1,234 / 2,000 tokens · gpt-4o`"""
        if not self.count:
            return "too large to count"
        figure = self.count.show() + (f" + {self.overhead}" if self.overhead.tokens else "")
        budget = self.target.budget if self.document.is_prompt else None
        if budget is not None:
            figure += f" / {budget:,}"
        prompt = self.document.prompt
        notes = [
            f"{figure} token{'s' * (figure != '1')}",
            self.target.label,
            self.provider and f"by {self.provider}",
            prompt and prompt.template == "as-written" and "template",
        ]
        return " · ".join(note for note in notes if note)

    def to_json(self, path: str) -> dict[str, Any]:
        count, target, prompt = self.count, self.target, self.document.prompt
        fields = ("profile", "method", "approximate", "reason", "tokens", "low", "high")
        shown = self.document.source.files.shown
        return {
            "path": path,
            "format": self.document.format.id,
            "model": target.name,
            "modelSource": target.model_layer.origin.source if target.name else None,
            **{field: getattr(count, field) if count else None for field in fields},
            "overhead": self.overhead.tokens,
            "overheadApproximate": self.overhead.approximate,
            "contextLimit": target.model.context if target.model else None,
            "reservedOutput": target.reserved,
            "budget": target.budget,
            "cost": self.cost,
            "provider": self.provider,
            "isPrompt": self.document.is_prompt,
            "template": prompt.template if prompt else None,
            "sectionsApproximate": self.parts_are_shares or bool(count and count.approximate),
            "sections": nested(self.section_rows),
            "includes": [{"path": shown(i.path), "line": i.line + 1, "tokens": tokens} for i, tokens in self.includes],
            "unresolved": list(prompt.unresolved) if prompt else [],
            "diagnostics": [
                {"code": d.code, "severity": d.severity, "line": d.line + 1, "message": d.message}
                for d in self.diagnostics
            ],
        }


def nested(sections: Sequence[Row]) -> list[dict[str, Any]]:
    levels: list[list[dict[str, Any]]] = [[]] * (DEEPEST + 2)  # The list that a section of each depth joins.
    for title, _, depth, line, tokens in sections:
        levels[depth + 1] = []
        levels[depth].append({"title": title, "line": line + 1, "tokens": tokens, "children": levels[depth + 1]})
    return levels[0]


def percent(part: int, whole: int, approximate: bool = False) -> str:
    share = 100 * part / whole if whole else 0
    return "<1%" if 0 < share < 1 else f"{'≈' * approximate}{share:.0f}%"


def dollars(amount: float) -> str:
    """Three significant digits, as one call often costs a fraction of a cent."""
    places = next((places for places in range(2, 9) if abs(amount) >= 10.0 ** (2 - places)), 9) if amount else 2
    return f"${amount:,.{places}f}"
