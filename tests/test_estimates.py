"""The shipped weights, on another sort of text than they were fitted on: reference prose mixed with code.

scripts/fit_estimates.py measures them on real prompts.
"""

import random
from statistics import mean

import pytest

from tests.support import references, texts
from token_lsp.tokenizers.estimate import estimate


@pytest.mark.parametrize(
    ("family", "reference", "most_error"),
    [
        (None, lambda: references.o200k, 0.08),
        ("claude-3", lambda: references.claude("3.0"), 0.08),
        ("claude-4.7", lambda: references.claude("4.8"), 0.08),
        ("llama3", lambda: references.llama3(references.from_wheel("llama")), 0.05),
    ],
)
def test_error_and_range(family, reference, most_error):
    tokenizer, true_count = estimate(family, "a test"), reference()
    samples = [texts.prompt(random.Random(seed), 3000) for seed in range(40)]
    pairs = [(tokenizer.describe(tokenizer(text), [text]), true_count(text)) for text in samples]
    assert mean(abs(count.tokens - true) / true for count, true in pairs) <= most_error
    assert mean(count.low <= true <= count.high for count, true in pairs) >= 0.95


def test_the_range_is_at_least_a_fifth_and_wider_for_other_scripts():
    def spread(text):
        tokenizer = estimate(None, "a test")
        count = tokenizer.describe(tokenizer(text), [text])
        assert count.low <= 0.8 * count.tokens and count.high >= 1.2 * count.tokens
        return count.high / count.tokens

    assert spread("ሰላም ለዓለም ሁሉ። " * 200) > spread("Use the tools that you have for this. " * 200)
