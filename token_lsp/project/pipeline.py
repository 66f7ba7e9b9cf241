"""The first half of the one pipeline: text → format → settings → what is sent. `measure` is the second."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from token_lsp.analysis.document import Document
from token_lsp.analysis.measure import measure
from token_lsp.analysis.report import Report
from token_lsp.analysis.target import bad_setting, choose_targets, look_up, names_in
from token_lsp.analysis.trim import Trimmed, trim
from token_lsp.diagnostics import Diagnostic
from token_lsp.files import Files
from token_lsp.project.file_settings import NAMESPACE, front_matter_layers
from token_lsp.prompts.format import Format, reader
from token_lsp.prompts.formats import format_of, is_prompt_path
from token_lsp.prompts.front_matter import FrontMatter
from token_lsp.prompts.layout import Layouts
from token_lsp.prompts.prompt import Source
from token_lsp.settings.layers import Layer, Origin, Settings
from token_lsp.settings.project_file import find_project_file
from token_lsp.text import TooLarge, normalize

RAW = Format("raw", "", reader(), header=lambda text: FrontMatter(), has_front_matter=False)

_FORMAT_DEFAULT = Origin("format", "the format's default")
_UNCLOSED = "The front matter has no closing fence, so it is counted as text and its settings are ignored."


@dataclass(frozen=True)
class Pipeline:
    files: Files
    editor: Sequence[Layer] = ()
    flags: Sequence[Layer] = ()
    is_named: bool = False  # The user asked for this very file, so it is a prompt whatever its name.
    format: Format | None = None  # In place of the one that the path says.

    def shared_layers(self, path: Path | None) -> list[Layer]:
        """The editor's settings and the project file, then their `[[files]]` entries for this path."""
        folder = path.parent if path else self.files.root
        project = find_project_file(folder, self.files) if folder else None
        layers = list(self.editor)
        layers += [entry for layer in self.editor for entry in layer.entries_for(path)]
        return [*layers, project, *project.entries_for(path)] if project else layers

    def is_prompt_path(self, path: Path) -> bool | None:
        """None if only the file's front matter can tell."""
        layers = self.shared_layers(path)
        if any(layer.excludes(path) for layer in layers):
            return False
        is_listed = any(layer.origin.source == "files" for layer in layers)
        return is_listed or is_prompt_path(path, self.files.root) or None

    def prepare(self, text: str | TooLarge, path: Path | None, earlier: Layouts | None = None) -> Document:
        """`text` is an error if the file was too large even to read."""
        format_ = self.format or format_of(path, text if isinstance(text, str) else "")
        source = Source("", path, FrontMatter(), self.files, Layouts(earlier))
        own: list[Layer] = []
        prompt, problems = None, []
        try:
            if isinstance(text, TooLarge):
                raise text
            text = normalize(text)
            source = replace(source, text=text, header=format_.header(text))
            own = self._own_layers(source, format_)
            prompt = format_.read(source)
        except TooLarge as limit:
            problems.append(Diagnostic("too-large", "error", 0, str(limit)))

        default = [Layer(_FORMAT_DEFAULT, {"model": (format_.default_model,)})] if format_.default_model else []
        settings = Settings((*default, *self.shared_layers(path), *own, *self.flags))
        by_path = self.files.remember(("is prompt", path), lambda: self.is_prompt_path(path)) if path else None
        is_prompt = self.is_named or (_says_so(source.header, own, settings) if by_path is None else by_path)
        targets, bad = choose_targets(settings, self.files)
        bad += (bad_setting(layer, *problem) for layer in settings.layers for problem in layer.problems)
        if source.header.is_unclosed:
            bad.append(Diagnostic("bad-setting", "warning", 0, _UNCLOSED))
        return Document(source, format_, settings, is_prompt, prompt, targets, [*bad, *problems])

    def _own_layers(self, source: Source, format_: Format) -> list[Layer]:
        folder = source.path.parent if source.path else self.files.root
        base = format_.inherits(source)
        inherited = front_matter_layers(base, format_, folder) if base else []
        # Their lines and mistakes are in another file.
        inherited = [replace(layer, lines={}, problems=[]) for layer in inherited]
        return [*inherited, *front_matter_layers(source.header, format_, folder)]

    def trim(self, text: str, report: Report) -> Trimmed:
        source, as_prompt = report.document.source, replace(self, is_named=True)
        return trim(text, report, lambda shorter: measure(as_prompt.prepare(shorter, source.path, source.layouts)))


def _says_so(header: FrontMatter, own: Sequence[Layer], settings: Settings) -> bool:
    if header.entry(NAMESPACE) or header.entry("tokenizer"):
        return True
    return any(any(look_up(name, settings)[1:]) for layer in own for name in names_in(layer))
