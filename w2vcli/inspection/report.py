"""The `inspect` stage: reads a corpus once, as `train` would, and counts what it holds."""

import functools
import heapq
import zlib
from collections import Counter
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace

import numpy as np
import regex

from w2vcli.inputs.options import InputFormat
from w2vcli.inputs.repeats import SeenLines
from w2vcli.inputs.sources import Source
from w2vcli.inspection.boilerplate import Boilerplate
from w2vcli.inspection.file_kinds import guess_kind
from w2vcli.inspection.new_words import NewWord, NewWordFinder, unspaced_runs
from w2vcli.progress import Progress, Report, ignore
from w2vcli.tokenizing.batches import Batch
from w2vcli.tokenizing.corpus_recipe import keep_cuts
from w2vcli.tokenizing.feed import Feed, check_cutting_applies
from w2vcli.tokenizing.misreadings import Guess
from w2vcli.tokenizing.recipe import Recipe
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.tokenizing.tokenizer import Tokenizer
from w2vcli.tokenizing.workers import ParallelTokenizer

_COMMON_WORDS, _SAMPLES, _SAMPLE_CHARACTERS = 30, 3, 300
_SCRIPT_NAMES = (
    "Thai Han Hangul Bengali Latin Hiragana Katakana Lao Khmer Myanmar Devanagari Tamil Arabic "
    "Hebrew Cyrillic Greek"
)
_SCRIPT = regex.compile(
    r"(?P<Numbers>\d)|(?P<Signs>[^\p{L}\p{M}])|"
    + "".join(rf"(?P<{script}>\p{{{script}}})|" for script in _SCRIPT_NAMES.split())
    + "(?P<Other>.)"
)


@dataclass
class Inspection:
    """What a corpus holds. `lines` are those with tokens."""

    sources: Sequence[Source]
    recipe: Recipe
    boilerplate: Boilerplate
    records: int = 0
    lines: int = 0
    tokens: int = 0
    words: Counter[bytes] = field(default_factory=Counter)
    scripts: Counter[str] = field(default_factory=Counter)
    """Tokens by the script of their first character."""
    cleaned: Counter[str] = field(default_factory=Counter)
    samples: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Some lines, each with its tokens."""
    guesses: dict[Guess, list[str]] = field(default_factory=dict)
    """The names of the files that each guess is about."""
    is_cut_here: bool = False
    """Whether a segmenter cut any of the text, so that `--dictionary` can change the tokens."""
    new_words: list[NewWord] | None = None

    def common_words(self) -> dict[str, int]:
        return {word.decode(): count for word, count in self.words.most_common(_COMMON_WORDS)}

    def vocabulary(self, min_count: int) -> tuple[int, float]:
        """The number of words that are seen `min_count` times, and their share of the tokens."""
        kept = [count for count in self.words.values() if count >= min_count]
        return len(kept), sum(kept) / max(self.tokens, 1)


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
    feed = Feed(sources, settings, Tokenizer(Recipe().with_options(settings)), report=report)
    keep_cuts(feed)
    tokenizer, seen = feed.tokenizer, SeenLines()
    result, finder = Inspection(sources, tokenizer.recipe, Boilerplate(seen)), NewWordFinder()
    job = functools.partial(_examine, find_new_words=find_new_words)
    last_byte = b"\n"
    with (
        seen,
        ParallelTokenizer(tokenizer, workers) as parallel,
        closing(_surveyed(feed, result)) as batches,
    ):
        for block, cleaned, samples, runs in parallel.apply(job, batches):
            result.words.update(block.split())
            is_break = np.frombuffer(last_byte + block, np.uint8) == ord("\n")
            result.lines += int(np.count_nonzero(is_break[1:] & ~is_break[:-1]))
            last_byte = block[-1:] or last_byte
            result.cleaned += cleaned
            samples |= result.samples
            result.samples = {line: samples[line] for line in _to_show(samples)}
            finder.add(runs)
    result.tokens = result.words.total()
    for word, count in result.words.items():
        result.scripts[_script(word.decode()[0])] += count
    if find_new_words:
        report(Progress("Finding new words", 0, None, "words"))
        result.new_words = finder.finish()
    return result


def _surveyed(feed: Feed, result: Inspection) -> Generator[Batch, None, None]:
    """The corpus's batches. On their way, `result` gets all that can be told without cutting."""
    formats = {source.name: source.format for source in result.sources}
    by_lines = (InputFormat.TEXT, InputFormat.TOKENS)
    name = None
    for batch in feed.batches():
        text = batch.content if isinstance(batch.content, str) else batch.content.decode()
        if batch.source_name != name:
            name = batch.source_name
            if guess := guess_kind(text, formats[name]):
                result.guesses.setdefault(guess, []).append(name)
        result.is_cut_here |= batch.needs_cutting and not result.recipe.already_cut
        if formats[name] in by_lines:
            result.records += text.count("\n")
        result.boilerplate.add(text)
        yield batch
    result.records += feed.record_counts.total()


def _examine(
    tokenizer: Tokenizer, batch: Batch, find_new_words: bool
) -> tuple[bytes, Counter[str], dict[str, tuple[str, ...]], list[str]]:
    """A worker's job: a batch's tokens, what was cleaned, samples, and the runs for new words."""
    cleaned: Counter[str] = Counter()
    if isinstance(batch.content, bytes):
        block, text, prepared = batch.content, batch.content[:10_000].decode(errors="ignore"), None
    else:
        text, prepared = batch.content, tokenizer.prepare(batch.content, cleaned)
        block = tokenizer.cut_prepared(prepared, batch)
    samples = {}
    for line in _to_show({line[:_SAMPLE_CHARACTERS].strip() for line in text.split("\n")} - {""}):
        cut = tokenizer.cut_batch(replace(batch, content=line)).decode() if prepared else line
        samples[line] = tuple(cut.split())
    runs = []
    if find_new_words:
        runs = unspaced_runs(block.decode(), None if tokenizer.recipe.already_cut else prepared)
    return block, cleaned, samples, runs


def _to_show(lines: Iterable[str]) -> list[str]:
    """Lines of a readable length come first. A hash chooses among them, alike in every run."""

    def rank(line: str) -> tuple[bool, int]:
        return not 20 <= len(line) <= 80, zlib.crc32(line.encode(errors="replace"))

    return heapq.nsmallest(_SAMPLES, lines, key=rank)


@functools.cache
def _script(character: str) -> str:
    found = _SCRIPT.match(character)
    assert found
    return str(found.lastgroup)
