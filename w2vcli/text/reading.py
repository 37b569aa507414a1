"""From a list of sources to the batches that are cut, with one report of progress for all."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from w2vcli.errors import UsageError
from w2vcli.inputs.decoding import read_text, split_lines, unify_line_ends
from w2vcli.inputs.dropping import dropper
from w2vcli.inputs.formats import read_document
from w2vcli.inputs.options import FILE_OPTIONS, InputFormat
from w2vcli.inputs.repeats import SeenLines
from w2vcli.inputs.sources import Source
from w2vcli.progress import Event, Note, Progress, Report, ignore
from w2vcli.text.batches import Batch, batch_size, bounded_texts
from w2vcli.text.normalize import rejoin_thai_marks
from w2vcli.text.scripts import is_plainly_uncut, scripts_already_cut, without_cuts
from w2vcli.text.segmenters import by_script
from w2vcli.text.settings import CUTTING_OPTIONS, TextSettings
from w2vcli.text.tokenizer import Tokenizer

STRINGS = Source(None, "the texts", InputFormat.TEXT)
"""The source of texts that a Python caller gives."""
_MOST_NOTES = 5


def is_raw(source: Source) -> bool:
    return source.format not in (InputFormat.TOKENS, InputFormat.PAIRS)


def check_cutting_applies(
    sources: Sequence[Source], settings: TextSettings, names: Iterable[str] = CUTTING_OPTIONS
) -> None:
    """Refuse `--drop`, and the options with these names, if no input is raw text."""
    for option in [] if any(map(is_raw, sources)) else settings.given(["drop", *names]):
        raise UsageError(
            f"{option} is for raw text, but {sources[0].name} is read as {sources[0].format}. "
            "Leave it out, or add --input-format text."
        )


def check_reads_no_files(settings: TextSettings) -> None:
    for option in settings.given(FILE_OPTIONS):
        raise UsageError(f"{option} says how to read a file, but the texts are strings.")


def read_batches(
    sources: Sequence[Source],
    settings: TextSettings,
    tokenizer: Tokenizer,
    report: Report,
    records: Counter[str] | None = None,
) -> Iterator[Batch]:
    """The units of work for a `ParallelTokenizer`. Each source ends with a line end.

    `records` counts the records with text under each source's name, where they are not lines.
    """
    with SeenLines() as seen:
        for source, overall in each_source(sources, settings, report):
            if source.format is not InputFormat.TOKENS:
                chunks = read_document(source, settings, overall, records, tokenizer.gap)
                if settings.dedupe:
                    chunks = seen.new_lines(split_lines(chunks, source))
                yield from text_batches(chunks, source, settings, tokenizer, overall)
                continue
            blocks = token_file_blocks(source, settings, overall)
            if settings.dedupe:
                lines = seen.new_lines(split_lines(map(bytes.decode, blocks), source))
                size = batch_size(tokenizer.recipe)
                blocks = map(str.encode, bounded_texts(lines, size, source.name))
            yield from (Batch(block, source.name) for block in blocks)
        if settings.dedupe:
            report(Note(f"Left out {seen.repeats:,} repeated lines."))


def string_batches(
    texts: Iterable[str], settings: TextSettings, tokenizer: Tokenizer, report: Report
) -> Iterator[Batch]:
    """`read_batches` for strings, each of which is a record."""
    check_reads_no_files(settings)
    drop = dropper(settings.drop, tokenizer.gap)
    chunks: Iterable[str] = (drop(unify_line_ends(text)) + "\n" for text in texts if text)
    with SeenLines() as seen:
        if settings.dedupe:
            chunks = seen.new_lines(split_lines(chunks, STRINGS))
        yield from text_batches(chunks, STRINGS, settings, tokenizer, report, keep_cuts=False)


def each_source(
    sources: Sequence[Source], settings: TextSettings, report: Report
) -> Iterator[tuple[Source, Report]]:
    """Each source with the report to read it by, once the start of every one has been checked."""
    for source in sources:
        if source.format is InputFormat.PAIRS:
            raise UsageError(f"{source.name} holds pairs, but text or tokens are needed here.")
    # A wrong encoding or field in the last file should not wait for all the others to be cut.
    for source in sources[1:]:
        if source.size:
            is_tokens = source.format is InputFormat.TOKENS
            next((read_text if is_tokens else read_document)(source, settings, ignore), None)
    overall = _OverallReport(sources, report)
    for source in sources:
        if source.note:
            report(Note(source.note))
        yield source, overall
        overall.next_source()


def token_file_blocks(source: Source, settings: TextSettings, report: Report) -> Iterator[bytes]:
    from w2vcli.text.token_files import read_tokens  # loads numpy, which raw text can do without

    is_assumed = source.path is None and settings.input_format is None
    return read_tokens(source, settings, report, is_assumed)


def text_batches(
    chunks: Iterable[str],
    source: Source,
    settings: TextSettings,
    tokenizer: Tokenizer,
    report: Report,
    keep_cuts: bool = True,
) -> Iterator[Batch]:
    """Batches of raw text.

    With `keep_cuts`, a script that is already cut keeps its cuts, unless its engine was named.
    """
    texts = bounded_texts(chunks, batch_size(tokenizer.recipe), source.name)
    first_part = list(itertools.islice(texts, 2))
    named = by_script(settings.engines).keys()
    is_treebank = source.format is InputFormat.CONLLU and not named
    looks = keep_cuts and not is_treebank
    found = scripts_already_cut(rejoin_thai_marks("".join(first_part))) if looks else frozenset()
    for script in sorted(found - named):
        report(
            Note(
                f"{source.name}: its {script} is already cut into words, and keeps those cuts. "
                f"To cut it again, add --engine {tokenizer.recipe.engine_by_script[script]}."
            )
        )
    tokenizer.has_kept_cuts |= is_treebank or bool(found - named)
    starts_line = True
    for text in itertools.chain(first_part, texts):
        # Raw text may follow the cut text in one file.
        already_cut = {script for script in found if not is_plainly_uncut(text, script)}
        for script in already_cut & named:
            text = without_cuts(text, script)
        yield Batch(text, source.name, frozenset(already_cut - named), starts_line, is_treebank)
        starts_line = text.endswith("\n")


class _OverallReport:
    """Adds up the progress of the sources, and keeps a large folder from flooding the notes."""

    def __init__(self, sources: Sequence[Source], report: Report) -> None:
        self._report = report
        sizes = [source.size for source in sources if source.size is not None]
        self._total = sum(sizes) if len(sizes) == len(sources) else None
        self._before = self._within = self._notes = 0

    def __call__(self, event: Event) -> None:
        if isinstance(event, Progress):
            self._within = event.done
            self._report(Progress(event.stage, self._before + event.done, self._total, event.unit))
            return
        self._notes += 1
        if self._notes <= _MOST_NOTES:
            self._report(event)
        elif self._notes == _MOST_NOTES + 1:
            self._report(Note("More files have such notes, which are not shown."))

    def next_source(self) -> None:
        self._before, self._within = self._before + self._within, 0
