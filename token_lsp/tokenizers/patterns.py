"""The regular expressions that published tokenizers split text with.

Each is local enough for chunked counting, and means the same in every engine that we use.
"""

_CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"
_SIGNS = r" ?[^\s\p{L}\p{N}]+"


def _cased_words(ending: str, without: str = "") -> str:
    upper, lower = (
        rf"[\p{{Lu}}\p{{Lt}}\p{{Lm}}\p{{Lo}}\p{{M}}{without}]",
        rf"[\p{{Ll}}\p{{Lm}}\p{{Lo}}\p{{M}}{without}]",
    )
    return f"{_LEAD}{upper}*{lower}+{ending}|{_LEAD}{upper}+{lower}*{ending}"


def _any_of(*alternatives: str) -> str:
    return "|".join(alternatives)


_WORD, _NUMBER, _DIGIT = _LEAD + r"\p{L}+", r"\p{N}{1,3}", r"\p{N}"
_SIGNS_AND_BREAKS, _SIGNS_AND_SLASHES = _SIGNS + r"[\r\n]*", _SIGNS + r"[\r\n/]*"

NAMED = {
    "gpt2": r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+",
    "cl100k": _any_of(
        r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+",
        r"\s++$|\s*[\r\n]|\s+(?!\S)|\s",
    ),
    "o200k": _any_of(_cased_words(_CONTRACTION + "?"), _NUMBER, _SIGNS_AND_SLASHES, _SPACES),
    "llama3": _any_of(_CONTRACTION, _WORD, _NUMBER, _SIGNS_AND_BREAKS, _SPACES),
    "qwen2": _any_of(_CONTRACTION, _WORD, _DIGIT, _SIGNS_AND_BREAKS, _SPACES),
    "qwen3.5": _any_of(_CONTRACTION, _LEAD + r"[\p{L}\p{M}]+", _DIGIT, r" ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*", _SPACES),
    "tekken": _any_of(_cased_words(""), _DIGIT, _SIGNS_AND_SLASHES, _SPACES),
    "kimi": _any_of(
        r"[\p{Han}]+", _cased_words(_CONTRACTION + "?", r"&&[^\p{Han}]"), _NUMBER, _SIGNS_AND_BREAKS, _SPACES
    ),
}

_DEEPSEEK_STAGES = (
    _NUMBER,
    "[\u4e00-\u9fa5\u3040-\u309f\u30a0-\u30ff]+",
    "[!\"#$%&'()*+,\\-./:;<=>?@\\[\\\\\\]^_`{|}~][A-Za-z]+|[^\r\n\\p{L}\\p{P}\\p{S}]?[\\p{L}\\p{M}]+"
    "| ?[\\p{P}\\p{S}]+[\r\n]*|\\s*[\r\n]+|\\s+(?!\\S)|\\s+",
)

KNOWN = frozenset((*NAMED.values(), *_DEEPSEEK_STAGES))
# These two use syntax that only tiktoken's engine reads as their authors meant it.
CONVERTIBLE = KNOWN - {NAMED["kimi"], NAMED["cl100k"]}
