"""Reads and encodes every file in a folder with tiktoken: the baseline for `check`."""

import sys
from pathlib import Path

import tiktoken

encoding = tiktoken.get_encoding("o200k_base")
print(sum(len(encoding.encode_ordinary(path.read_text("utf-8"))) for path in Path(sys.argv[1]).rglob("*.md")))
