"""What the measures share: texts, timing and typing."""

import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tests.support import texts
from tests.support.client import Client, position_of

PROGRAMS = Path(sys.executable).parent


class Row(NamedTuple):
    measure: str
    ours: str
    baseline: str
    result: float
    target: float
    unit: str = "×"

    def __str__(self) -> str:
        result = f"{self.result:.3g} {self.unit}" + ("" if self.result <= self.target else " (missed)")
        return f"| {self.measure} | {self.ours} | {self.baseline} | {result} | ≤ {self.target:g} {self.unit} |"


def ratio(measure: str, ours: float, baseline: float, target: float) -> Row:
    return Row(measure, ms(ours), ms(baseline), ours / baseline, target)


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.{2 if seconds < 0.01 else 0}f} ms"


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def p95(times: list[float]) -> float:
    return sorted(times)[int(len(times) * 0.95)]


def in_turns(first: Callable[[], float], second: Callable[[], float], rounds: int) -> tuple[float, float]:
    """Medians. Taking turns spreads the machine's noise over both."""
    pairs = [(first(), second()) for _ in range(rounds)]
    return median(pair[0] for pair in pairs), median(pair[1] for pair in pairs)


@dataclass
class Bench:
    folder: Path
    corpus: list[str]  # Real prompts to draw on. If there are none, text is generated.
    chance: random.Random

    def text(self, size: int) -> str:
        if not self.corpus:
            return texts.prompt(self.chance, size)
        parts, length = ["# Start\n"], 0
        while length < size:
            parts.append(self.chance.choice(self.corpus)[: size - length])
            length += len(parts[-1])
        return "\n".join(parts)

    def server(self, model: str, cache: Path | None = None) -> Client:
        """By default with an empty cache, so that no count is remembered from another measure."""
        env = {"TOKEN_LSP_CACHE_DIR": str(cache or tempfile.mkdtemp(dir=self.folder))}
        command = [shutil.which("token-lsp", path=PROGRAMS), "serve"]
        return Client(self.folder, env=env, command=command, initializationOptions={"model": model})

    def files(self, number: int, size: int, model: str) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        for index in range(number):
            path = folder / f"team-{index % 30}" / f"{index}.prompt.md"
            path.parent.mkdir(exist_ok=True)
            body = self.text(int(size * self.chance.uniform(0.2, 1.8)))
            path.write_text(f"---\ndescription: Prompt {index}\nmodel: {model}\n---\n{body}", encoding="utf-8")
        return folder

    def run(self, program: str, *arguments: object) -> float:
        command = [shutil.which(program, path=PROGRAMS) or program, *map(str, arguments)]
        return timed(lambda: subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True))

    def type_in(self, client: Client, uri: str, text: str, keystrokes: int) -> tuple[list[float], str]:
        """The time from each keystroke, at a random place, to the final report. And the text at the end."""
        times = []
        for _ in range(keystrokes):
            at, key = self.chance.randrange(len(text)), self.chance.choice("etaoin shrdlu.\n")
            place = position_of(text, at)
            text = text[:at] + key + text[at:]
            started = time.perf_counter()
            client.change(uri, key, {"start": place, "end": place})
            report = client.report(uri)
            times.append(time.perf_counter() - started)
            assert report["version"] == client.versions[uri] and report["method"] != "estimated"
        return times, text
