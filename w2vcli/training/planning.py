"""From a job to its plan: by reading the corpus, or by checking it against a checkpoint."""

import hashlib
from collections.abc import Generator
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from w2vcli.corpus.draft import Draft, draft_tokens
from w2vcli.corpus.integers import IntegerCorpus
from w2vcli.corpus.pair_reading import draft_pairs
from w2vcli.corpus.windows import check_has_examples
from w2vcli.errors import W2VError
from w2vcli.progress import Report
from w2vcli.text.settings import InputFormat
from w2vcli.text.stream import Cutter, joined, read_pieces, sentence_blocks, token_blocks
from w2vcli.training import defaults, exact
from w2vcli.training.checkpoint import Checkpoint
from w2vcli.training.continuing import tokens_seen
from w2vcli.training.job import Job
from w2vcli.training.options import Settings, flag
from w2vcli.training.plan import Census, Origin, Plan
from w2vcli.training.ranks import CutOrder
from w2vcli.training.request import Request, filled, fixed_by_pairs
from w2vcli.training.schedule import Schedule


def new_plan(job: Job, path: Path, report: Report) -> Plan:
    """Read the corpus into `path`, and choose the settings."""
    origin = job.origin()
    draft = _read(job, path, report)
    census = Census(draft.tokens, draft.sentences, len(draft.counter.counts), draft.pairs)
    request = _request(job, census)
    corpus = draft.finish(request["min_count"], request.get("max_vocab"), job.base or ())
    words = len(corpus.vocabulary)
    settings = _settings(job, census, words)
    windows = Schedule(corpus, settings).chunks.windows
    check_has_examples(corpus, windows, job.name, census.distinct_words - words)
    if words < 2:
        raise W2VError(
            f"{job.name} has only the word {corpus.vocabulary.words[0]!r} at "
            f"--min-count {settings.min_count}, and training needs two or more."
        )
    if settings.loss == "softmax":
        exact.check_size(words)
    return Plan(
        corpus, census, settings, Origin(origin.digests or [_digest(corpus)], origin.options)
    )


def resumed_plan(job: Job, checkpoint: Checkpoint, report: Report) -> Plan:
    """The checkpoint's plan, once it is known that this job would have made the same."""
    old = checkpoint.load_plan()
    if job.files:
        origin = job.origin()
        changed = _changed_inputs(job, old.origin, origin)
        settings = (
            old.settings if changed else _settings(job, old.census, len(old.corpus.vocabulary))
        )
    else:  # A stream can only be compared by reading it.
        new = new_plan(job, checkpoint.scratch_path, report)
        origin, settings = new.origin, new.settings
        changed = [] if origin.digests == old.origin.digests else ["the corpus has changed"]
    options = origin.options.items()
    changed += [f"{flag(n)} has changed" for n, value in options if old.origin.options[n] != value]
    before, now = asdict(old.settings), asdict(settings)
    if not (old.settings.repeatable and settings.loss != "softmax"):
        before["workers"] = now["workers"]  # Without rounds, any worker can take any step.
    changed += [f"{flag(n)} was {before[n]}, not {now[n]}" for n in now if before[n] != now[n]]
    if changed:
        raise W2VError(
            f"Cannot resume {checkpoint.folder.name}: {'; '.join(changed)}. "
            "Run it as before, or discard it with --restart."
        )
    return Plan(old.corpus, old.census, settings, old.origin)


def _changed_inputs(job: Job, old: Origin, new: Origin) -> list[str]:
    if len(old.digests) != len(new.digests):
        return [f"the corpus had {len(old.digests)} files, not {len(new.digests)}"]
    files = zip(job.files, old.digests, new.digests, strict=True)
    return [f"the corpus file {path} has changed" for path, a, b in files if a != b][:3]


def _read(job: Job, path: Path, report: Report) -> Draft:
    if not job.sources:
        return draft_tokens(sentence_blocks(job.sentences), path, job.name)
    if any(source.format is InputFormat.PAIRS for source in job.sources):
        return draft_pairs(job.sources, job.text, path, report)
    with closing(_blocks(job, report)) as blocks:
        return draft_tokens(blocks, path, job.name)


def _blocks(job: Job, report: Report) -> Generator[bytes, None, None]:
    if job.cluster is None:
        yield from token_blocks(job.sources, job.text, job.threads, report)
        return
    with Cutter(job.text, job.threads) as cutter:
        pieces, order = read_pieces(job.sources, job.text, report), CutOrder(job.text, job.threads)
        yield from joined(job.cluster.cut(pieces, cutter, order, job.threads))


def _request(job: Job, census: Census) -> Request:
    request = fixed_by_pairs(job.request, census.pairs, job.name) if census.pairs else job.request
    for suggestion in job.suggestions:
        request = filled(request, suggestion)
    if census.pairs and "window" not in census.pairs.options:
        request = filled(request, defaults.FOR_OWN_PAIRS)
    return {"min_count": defaults.default_min_count(census.tokens), **request}


def _settings(job: Job, census: Census, words: int) -> Settings:
    request, ranks = _request(job, census), job.cluster.size if job.cluster else 1
    if job.cluster:
        request["repeatable"] = True
    seen = tokens_seen(job.base) if job.base else 0
    return defaults.complete(request, census.tokens, words, job.threads * ranks, seen)


def _digest(corpus: IntegerCorpus) -> str:
    digest = hashlib.sha256("\n".join(corpus.vocabulary.words).encode())
    with corpus.path.open("rb") as file:
        return hashlib.file_digest(file, lambda: digest).hexdigest()
