"""OpenAI's encodings, which toktok has built in: exact and offline from the first run."""

from collections.abc import Sequence
from functools import cache

from token_lsp.tokenizers.profile import Chunking, Token, Tokenizer


@cache
def encoding(name: str) -> Tokenizer:
    import toktok

    # Only this object gives token ids. It is private, which is why the version is pinned.
    encoder = toktok._encoding(name)

    def count_batch(texts: Sequence[str]) -> list[int]:
        counts: list[int] = encoder.count_batch(list(texts), threads=1)
        return counts

    def split(text: str) -> list[Token]:
        return [Token(id_, encoder.decode_single_token_bytes(id_)) for id_ in encoder.encode_ordinary(text)]

    return Tokenizer(f"openai:{name}", count_batch, Chunking.ADDITIVE, instant=True, split=split)
