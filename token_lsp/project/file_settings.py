"""The settings that a file holds itself: our keys, and its format's own."""

from contextlib import suppress
from pathlib import Path

from token_lsp.prompts.format import Format
from token_lsp.prompts.front_matter import FrontMatter
from token_lsp.prompts.yaml_source import Entry
from token_lsp.settings import values
from token_lsp.settings.layers import Layer, Origin, Problem, read_layer
from token_lsp.settings.schema import BY_SPELLING, spelling

NAMESPACE = "token-lsp"

_OURS = ("model", "budget", "reserve", "tokenizer")
# Other tools use these words too, so a value that we cannot read is theirs.
_PERHAPS_OURS = ("keep", "warn-at", "pattern")


def entry_of(key: str, header: FrontMatter, format_: Format) -> tuple[str, Entry] | None:
    """The dotted key that sets one of our settings in this file, and its entry."""
    for dotted in (f"{NAMESPACE}.{key}", key, *(format_.model_keys if key == "model" else ())):
        entry = header.entry(*dotted.split("."))
        if entry and entry.written != {}:
            return dotted, entry
    return None


def front_matter_layers(header: FrontMatter, format_: Format, folder: Path | None) -> list[Layer]:
    """The top-level keys, then those under `token-lsp:`, which win."""
    if not header.yaml:
        return []
    origin = Origin("front-matter", "front matter", folder)
    entries = {key: header.entry(key) for key in (*_OURS, *_PERHAPS_OURS)}
    model_key = "model"
    for dotted in format_.model_keys:
        if not (entries["model"] and entries["model"].written):
            model_key, entries["model"] = dotted, header.entry(*dotted.split("."))
    top = _layer({key: entry for key, entry in entries.items() if entry and entry.written != {}}, origin)
    top.problems = [problem for problem in top.problems if problem.key in _OURS]
    top.names_a_deployment = model_key.endswith("deployment")
    for dotted in format_.reply_keys:
        # -1 and placeholders are the format's own business.
        if entry := header.entry(*dotted.split(".")):
            with suppress(ValueError):
                top.values.setdefault("reply-limit", values.tokens(entry.written))

    named = {key: header.entry(NAMESPACE, key) for key in header.yaml.keys(NAMESPACE)}
    nested = _layer({key: entry for key, entry in named.items() if entry}, origin)
    if (block := header.entry(NAMESPACE)) and block.written not in ({}, None, "true"):
        nested.lines[NAMESPACE] = block.line
        nested.problems.append(Problem(NAMESPACE, "Bad `token-lsp`: expected keys with values, in valid YAML."))
    return [top, nested]


def _layer(entries: dict[str, Entry], origin: Origin) -> Layer:
    layer = read_layer({key: entry.written for key, entry in entries.items()}, "front-matter", origin)
    for key, entry in entries.items():
        setting = BY_SPELLING.get(spelling(key))
        layer.lines[setting.name if setting else key] = entry.line
    return layer
