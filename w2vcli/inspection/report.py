"""The `inspect` stage: reads a corpus once, as `train` would, and counts what it holds."""

import functools
import heapq
import zlib
from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace

import numpy as np
import regex
from numpy.typing import NDArray

from w2vcli.inputs.options import InputFormat
from w2vcli.inputs.repeats import SeenLines
from w2vcli.inputs.sources import Source
from w2vcli.inspection.boilerplate import Affix, Boilerplate
from w2vcli.inspection.file_kinds import Guess, guess_kind
from w2vcli.inspection.new_words import NewWord, NewWordFinder, unspaced_runs
from w2vcli.progress import Progress, Report, ignore
from w2vcli.text.batches import Batch
from w2vcli.text.reading import Feed, check_cutting_applies
from w2vcli.text.recipe import Recipe
from w2vcli.text.settings import TextSettings
from w2vcli.text.tokenizer import Tokenizer, make_recipe
from w2vcli.text.workers import ParallelTokenizer

_COMMON_WORDS, _REPEATED_LINES, _AFFIXES, _SAMPLES = 30, 5, 3, 3
_SAMPLE_CHARACTERS = 300
_SCRIPT_NAMES = (
    "Thai Han Hangul Bengali Latin Hiragana Katakana Lao Khmer Myanmar Devanagari Tamil Arabic "
    "Hebrew Cyrillic Greek"
)
_SCRIPT = regex.compile(
    r"(?P<Numbers>\d)|(?P<Signs>[^\p{L}\p{M}])|"
    + "".join(rf"(?P<{script}>\p{{{script}}})|" for script in _SCRIPT_NAMES.split())
    + "(?P<Other>.)"
)


@dataclass(frozen=True, order=True)
class Sample:
    """A line beside its tokens. Those of lowest `rank` are shown."""

    rank: tuple[bool, int]
    text: str
    tokens: tuple[str, ...] = field(compare=False)


@dataclass
class Inspection:
    """What a corpus holds. `lines` are those with tokens, and `counts` those of its words."""

    sources: Sequence[Source]
    recipe: Recipe
    records: int = 0
    lines: int = 0
    counts: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    common_words: dict[str, int] = field(default_factory=dict)
    scripts: Counter[str] = field(default_factory=Counter)
    """Tokens by the script of their first character."""
    cleaned: Counter[str] = field(default_factory=Counter)
    repeated_lines: int = 0
    repeated_share: float = 0.0
    """The share of the characters that is in repeated lines."""
    commonest_lines: list[tuple[str, int]] = field(default_factory=list)
    affixes: list[Affix] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)
    guesses: dict[Guess, list[str]] = field(default_factory=dict)
    """The names of the files that each guess is about."""
    is_cut_here: bool = False
    """Whether a segmenter cut any of the text, so that `--dictionary` can change the tokens."""
    new_words: list[NewWord] | None = None

    @property
    def tokens(self) -> int:
        return int(self.counts.sum())

    def vocabulary(self, min_count: int) -> tuple[int, float]:
        """The number of words that are seen `min_count` times, and their share of the tokens."""
        kept = self.counts[self.counts >= min_count]
        return len(kept), int(kept.sum()) / max(self.tokens, 1)


def inspect_corpus(
    sources: Sequence[Source],
    settings: TextSettings,
    *,
    find_new_words: bool = False,
    workers: int | None = None,
    report: Report = ignore,
) -> Inspection:
    """Read a corpus, and count what it holds.

    Args:
        sources: The files, from `find_sources`.
        settings: How they are read and cut into words.
        find_new_words: Whether to look for the words that the segmenter lacks.
        workers: The processes that cut text; by default one for each core.
        report: Is called with notes and progress.
    """
    check_cutting_applies(sources, settings)
    tokenizer = Tokenizer(make_recipe(settings))
    result, finder = Inspection(sources, tokenizer.recipe), NewWordFinder()
    words: Counter[bytes] = Counter()
    job = functools.partial(_examine, find_new_words=find_new_words)
    with (
        ParallelTokenizer(tokenizer, workers) as parallel,
        SeenLines() as seen,
        closing(
            _surveyed(result, Feed(sources, settings, tokenizer, report=report), Boilerplate(seen))
        ) as batches,
    ):
        last_byte = b"\n"
        for examined in parallel.apply(job, batches):
            words.update(examined.block.split())
            is_break = np.frombuffer(last_byte + examined.block, np.uint8) == ord("\n")
            result.lines += int(np.count_nonzero(is_break[1:] & ~is_break[:-1]))
            last_byte = examined.block[-1:] or last_byte
            result.cleaned += examined.cleaned
            result.samples = sorted({*result.samples, *examined.samples})[:_SAMPLES]
            finder.add(examined.runs)
    _describe_words(result, words)
    if find_new_words:
        report(Progress("Finding new words", 0, None, "words"))
        result.new_words = finder.finish()
    return result


def _surveyed(
    result: Inspection, feed: Feed, boilerplate: Boilerplate
) -> Generator[Batch, None, None]:
    """The corpus's batches. On their way, `result` gets all that can be told without cutting."""
    formats = {source.name: source.format for source in result.sources}
    by_lines = (InputFormat.TEXT, InputFormat.TOKENS)
    records: Counter[str] = Counter()
    name = None
    for batch in feed.batches(records):
        text = batch.content if isinstance(batch.content, str) else batch.content.decode()
        if batch.source_name != name:
            name = batch.source_name
            if guess := guess_kind(text, formats[name]):
                result.guesses.setdefault(guess, []).append(name)
        result.is_cut_here |= batch.needs_cutting and not batch.already_cut
        if formats[name] in by_lines:
            result.records += text.count("\n")
        boilerplate.add(text)
        yield batch
    result.records += records.total()
    result.repeated_lines = boilerplate.repeated_lines
    result.repeated_share = boilerplate.repeated_characters / max(boilerplate.characters, 1)
    result.commonest_lines = boilerplate.commonest_lines(_REPEATED_LINES)
    result.affixes = boilerplate.affixes(_AFFIXES)


@dataclass(frozen=True)
class _Examined:
    block: bytes
    cleaned: Counter[str]
    samples: list[Sample]
    runs: list[str]


def _examine(tokenizer: Tokenizer, batch: Batch, find_new_words: bool) -> _Examined:
    """A worker's job: cut one batch, and note what the tokens alone would not tell."""
    cleaned: Counter[str] = Counter()
    if isinstance(batch.content, bytes):
        block, text, prepared = batch.content, batch.content[:10_000].decode(errors="ignore"), None
    else:
        text, prepared = batch.content, tokenizer.prepare(batch.content, cleaned)
        block = tokenizer.cut_prepared(prepared, batch)
    samples = []
    lines = {line[:_SAMPLE_CHARACTERS].strip() for line in text.split("\n")} - {""}
    for line in heapq.nsmallest(_SAMPLES, lines, key=_rank):
        cut = tokenizer.cut_batch(replace(batch, content=line)).decode() if prepared else line
        samples.append(Sample(_rank(line), line, tuple(cut.split())))
    runs = []
    if find_new_words:
        runs = unspaced_runs(block.decode(), None if batch.already_cut else prepared)
    return _Examined(block, cleaned, samples, runs)


def _rank(line: str) -> tuple[bool, int]:
    """Lines of a readable length come first. A hash chooses among them, alike in every run."""
    return not 20 <= len(line) <= 80, zlib.crc32(line.encode(errors="replace"))


def _describe_words(result: Inspection, words: Counter[bytes]) -> None:
    result.counts = np.fromiter(words.values(), np.int64, len(words))
    result.common_words = {word.decode(): n for word, n in words.most_common(_COMMON_WORDS)}
    for word, count in words.items():
        result.scripts[_script(word.decode()[0])] += count


@functools.cache
def _script(character: str) -> str:
    found = _SCRIPT.match(character)
    assert found
    return str(found.lastgroup)
