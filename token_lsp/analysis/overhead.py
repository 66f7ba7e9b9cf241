"""The tokens that a provider puts around a chat's messages."""

import re
from typing import NamedTuple

from token_lsp.models.catalog import Model
from token_lsp.prompts.prompt import Prompt
from token_lsp.tokenizers import claude
from token_lsp.tokenizers.estimate import estimate
from token_lsp.tokenizers.profile import Tokenizer

# OpenAI's published rule. A role is one token.
_PER_MESSAGE, _PER_NAME, _PER_REPLY = 3 + 1, 1, 3
_RULE_IS_PUBLISHED = re.compile(r"gpt-(3\.5-turbo|4o?)(-|$)")
_CLAUDE_PER_TURN = 3


class Overhead(NamedTuple):
    tokens: int = 0
    approximate: bool = False

    def __str__(self) -> str:
        return f"{'≈' * self.approximate}{self.tokens:,}"


def overhead_of(prompt: Prompt, model: Model | None, tokenizer: Tokenizer) -> Overhead:
    if not prompt.is_chat or (model and model.embedding):
        return Overhead()
    messages = len(prompt.passages)
    if model and model.maker == "anthropic":
        return Overhead(claude.FRAMES[claude.generation_of(model.id)] + _CLAUDE_PER_TURN * (messages - 1), True)
    count = tokenizer if tokenizer.instant else estimate(None, "")
    names = sum(_PER_NAME + count(passage.name) for passage in prompt.passages if passage.name)
    is_published = model is not None and _RULE_IS_PUBLISHED.match(model.id)
    return Overhead(_PER_MESSAGE * messages + names + _PER_REPLY, not is_published)
