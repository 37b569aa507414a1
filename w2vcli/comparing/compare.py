"""The `compare` stage: a test between two corpora, or a ranking between two models."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from w2vcli.comparing.models import ModelComparison, WordChange
from w2vcli.errors import UsageError
from w2vcli.files.atomic import working_folder
from w2vcli.machine import usable_cores
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.formats.loading import as_model, names_model
from w2vcli.model.lookup import QueryError
from w2vcli.options import checked_count, declared
from w2vcli.progress import Note, Report, ignore
from w2vcli.tokenizing.settings import TextSettings

if TYPE_CHECKING:
    from w2vcli.comparing.corpora import UseChange
    from w2vcli.tokenizing.records import Inputs


class Changes(list["UseChange | WordChange"]):
    """Words with their changes, and a `summary` of what the list is.

    `errors` says why a named word is not among them.
    """

    def __init__(
        self, results: Iterable["UseChange | WordChange | QueryError"], summary: dict[str, Any]
    ) -> None:
        results = list(results)
        super().__init__(each for each in results if not isinstance(each, QueryError))
        self.errors = [each for each in results if isinstance(each, QueryError)]
        self.summary = summary


def compare(
    a: "Embeddings | Inputs",
    b: "Embeddings | Inputs",
    words: Sequence[str] = (),
    k: int | None = None,
    min_count: int | None = None,
    *,
    table: "Inputs | None" = None,
    by: str | None = None,
    text: TextSettings | None = None,
    seed: int | None = None,
    workers: int | None = None,
    allow_missing: bool = False,
    report: Report = ignore,
) -> Changes:
    """Find the words whose use differs between two corpora, or look at the named ones.

    Two models can be compared too, but that gives only a ranking, and no test.

    Args:
        a: A file or folder, or a list of them; a value of the column `by`; or a model.
        b: The other side, of the same kind.
        words: The words to look at. Without them, the greatest changes come first.
        k: The most words to list; by default 20. With `words` and models, how many neighbours.
        min_count: Words that either side has fewer times are left out; by default 10.
        table: The table or tables whose rows are compared.
        by: Its column that has `a` and `b`.
        text: How files are read and cut into words.
        seed: That of the model which is trained on both corpora.
        workers: The cores to use; by default all.
        allow_missing: Put a word that cannot be compared in `errors`, and do not raise.
        report: Is called with notes and progress.
    """
    words, text = [words] if isinstance(words, str) else words, text or TextSettings()
    for name, count in {"k": k, "--min-count": min_count}.items():
        checked_count(name, count)
    if (table is None) != (by is None):
        raise UsageError("--in names a table, and --by its column. Give both, or neither.")
    training = {name: n for name, n in {"seed": seed, "workers": workers}.items() if n is not None}
    if table is None and (names_model(a) or names_model(b)):
        if not (names_model(a) and names_model(b)):
            raise UsageError("One side is a model, and the other is not. Name two of one kind.")
        for option in [*text.given(declared(TextSettings)), *(f"--{name}" for name in training)]:
            raise UsageError(f"{option} is for corpora, but A and B are models.")
        models = ModelComparison(as_model(a, report), as_model(b, report), min_count)
        results = [models.of_word(word, k) for word in words] or models.ranked(k)
        changes = Changes(results, {"shared": len(models.words)})
    else:
        if words and k:
            raise UsageError("-k shortens the list of all words. Leave it out, or name no words.")
        changes = _of_corpora(a, b, table, by, text, training, words, k, min_count, report)
    if changes.errors and not allow_missing:
        raise changes.errors[0]
    for change in changes:
        if change.stand_in:
            report(Note(str(change.stand_in)))
    return changes


def _of_corpora(
    a: Any,
    b: Any,
    table: "Inputs | None",
    by: str | None,
    text: TextSettings,
    training: Any,
    words: Sequence[str],
    k: int | None,
    min_count: int | None,
    report: Report,
) -> Changes:
    from w2vcli.comparing.corpora import CorpusComparison  # Two models need no numba.
    from w2vcli.comparing.sides import by_column, by_files, read_sides

    division = by_column(str(a), str(b), table, by, text) if table and by else by_files(a, b, text)
    with working_folder(None) as folder:
        sides = read_sides(division, text, folder, bool(words), report, **training)
        threads = training.get("workers") or usable_cores()
        comparison = CorpusComparison(sides, min_count, threads, report)
        return Changes(comparison.of_words(words) or comparison.ranked(k), comparison.summary())
