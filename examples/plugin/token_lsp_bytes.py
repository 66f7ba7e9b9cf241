"""Counts for ByT5 models, which take one token for each byte of UTF-8."""

from token_lsp import Profile


def count_bytes(text: str) -> int:
    return len(text.encode())


PROFILE = Profile(
    id="example:bytes",
    matches=lambda model: model.startswith("byt5-"),
    load=lambda: count_bytes,
    chunkable=True,
)
