"""A file that has been read and understood, and is ready to be counted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from token_lsp.analysis.target import Target, choose_targets
from token_lsp.diagnostics import Diagnostic
from token_lsp.prompts.format import Format
from token_lsp.prompts.layout import Layout
from token_lsp.prompts.line_map import LineMap
from token_lsp.prompts.prompt import Passage, Prompt, Source
from token_lsp.settings.layers import Layer, Origin, Settings

_ASKED_FOR = Origin("flag", "the request")


@dataclass(frozen=True)
class Document:
    source: Source
    format: Format
    settings: Settings
    is_prompt: bool
    prompt: Prompt | None  # None if it is past a limit.
    targets: Sequence[Target]  # The report is for the first.
    problems: Sequence[Diagnostic]

    def for_model(self, name: str) -> "Document":
        """The same text for another model, with that model's own tokenizer."""
        layers = [replace(layer, values=_without_tokenizer(layer)) for layer in self.settings.layers]
        settings = Settings((*layers, Layer(_ASKED_FOR, {"model": (name,)})))
        return replace(self, settings=settings, targets=choose_targets(settings, self.source.files)[0])

    def excerpt(self, text: str, line: int = 0) -> "Document":
        """A piece of text as it stands, for the same model."""
        prompt = Prompt([Passage(Layout(text), LineMap.starting_at(line))])
        return replace(self, is_prompt=False, prompt=prompt, targets=self.targets[:1], problems=())


def _without_tokenizer(layer: Layer) -> dict[str, object]:
    return {key: value for key, value in layer.values.items() if key != "tokenizer"}
