"""Replaces a report's local count with the provider's. Only an explicit request may call this."""

from dataclasses import replace

from token_lsp.analysis.measure import completed
from token_lsp.analysis.meter import Meter
from token_lsp.analysis.overhead import Overhead
from token_lsp.analysis.report import Report
from token_lsp.analysis.tally import Tally
from token_lsp.prompts.prompt import Prompt
from token_lsp.tokenizers import claude, providers
from token_lsp.tokenizers.profile import Count
from token_lsp.tokenizers.providers import Message, ProviderFailed


def with_provider_count(report: Report) -> Report:
    """Raises `ProviderFailed`, and the local count stands."""
    prompt, model = report.document.prompt, report.target.wanted.model
    provider = providers.provider_of(model) if model else None
    if not model or not provider:
        raise ProviderFailed(f"only Claude and Gemini models have a counting API here, not {report.target.label}")
    if not prompt or not report.tokenizer or not (messages := _messages(prompt)):
        raise ProviderFailed("there is no text to send")
    tokens, overhead = providers.count(provider, model.id, messages), Overhead()
    if provider is providers.ANTHROPIC:  # Its figure includes the frame around the messages.
        overhead = report.overhead
        tokens = max(tokens - (overhead.tokens or claude.FRAMES[claude.generation_of(model.id)]), 0)
    tally = Tally(prompt, Meter(report.tokenizer, lambda: True))
    tally.rescale(tokens)
    count = Count(tokens, tokens, tokens, "provider", provider.profile, bool(provider.caveat), provider.caveat)
    return completed(replace(report, count=count, overhead=overhead, provider=provider.name), tally)


def _messages(prompt: Prompt) -> list[Message]:
    messages = [Message(passage.role or "user", passage.layout.text) for passage in prompt.passages]
    for include in prompt.includes:
        if not include.is_spliced:
            messages += (Message("user", layout.text * times) for layout, times in include.texts.items())
    return [message for message in messages if message.text.strip()]
