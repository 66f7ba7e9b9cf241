"""Leads from the lines of the text that is sent back to the lines of the file."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple


class Run(NamedTuple):
    sent: int
    source: int
    own: bool = True  # Line for line the file's. Otherwise all of it was put in at `source`.


@dataclass(frozen=True)
class LineMap:
    runs: Sequence[Run]

    @staticmethod
    def starting_at(line: int) -> "LineMap":
        return LineMap([Run(0, line)])

    def _run(self, line: int) -> Run:
        return self.runs[max(bisect_right(self.runs, line, key=attrgetter("sent")) - 1, 0)]

    def source(self, line: int) -> int:
        run = self._run(line)
        return run.source + (line - run.sent) * run.own

    def sources(self, lines: list[int]) -> list[int]:
        if len(self.runs) > 1 or not self.runs[0].own:
            return list(map(self.source, lines))
        shift = self.source(0)
        return [line + shift for line in lines]

    def is_own(self, line: int) -> bool:
        return self._run(line).own

    def sent(self, source: int) -> int:
        run = self.runs[max(bisect_right(self.runs, source, key=attrgetter("source")) - 1, 0)]
        return max(run.sent + (source - run.source) * run.own, 0)

    def between(self, start: int, end: int) -> "LineMap":
        """The map of a part of the sent text."""
        low, high = (bisect_right(self.runs, line, key=attrgetter("sent")) for line in (start, end))
        later = [run._replace(sent=run.sent - start) for run in self.runs[low:high]]
        return LineMap([Run(0, self.source(start), self.is_own(start)), *later])


def align(sent: str, written: str, first_line: int) -> LineMap:
    """Maps a rendered text to its template, by the lines that rendering left as they were."""
    sent_lines, written_lines = sent.split("\n"), written.split("\n")
    if len(sent_lines) == len(written_lines):
        return LineMap.starting_at(first_line)
    places = defaultdict(list)
    for number, line in enumerate(written_lines):
        if line.strip():
            places[line.strip()].append(number)
    anchors = [(-1, -1)]
    for number, line in enumerate(sent_lines):
        candidates = places.get(line.strip(), ())
        if (index := bisect_left(candidates, anchors[-1][1] + 1)) < len(candidates):
            anchors.append((number, candidates[index]))
    runs = [Run(0, first_line)]
    for (at, source), (next_at, next_source) in zip(
        anchors, [*anchors[1:], (len(sent_lines), len(written_lines))], strict=True
    ):
        room = next_source - source
        if next_at - at > room:  # More lines came out than went in.
            runs.append(Run(at + room, first_line + max(next_source - 1, 0), own=False))
        if next_at - at != room and next_at < len(sent_lines):
            runs.append(Run(next_at, first_line + next_source))
    return LineMap(runs)
