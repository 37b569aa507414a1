"""The `lexicon` stage: from seed words to a longer word list, or to a draft of synonyms."""

import csv
import io
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from w2vcli.errors import UsageError
from w2vcli.files.replacing import check_stamped_output
from w2vcli.files.stamps import stamped_files
from w2vcli.lexicons.growing import GroupCheck, ListedWord, grow
from w2vcli.lexicons.synonyms import find_synonyms, solr_lines
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.formats.loading import as_model
from w2vcli.model.word_groups import WordGroups, as_groups, find_words
from w2vcli.options import PathLike, checked_count
from w2vcli.progress import Report, ignore

Format = Literal["list", "synonyms"]
_KIND = "lexicon"


@dataclass(frozen=True)
class Lexicon:
    """The listed and the new `words` with the `checks` of their groups, or else `synonyms`."""

    words: list[ListedWord]
    checks: dict[str, GroupCheck]
    synonyms: dict[str, list[str]]

    def cells(self) -> list[list[str]]:
        """The rows of the word list: word, group, score and count."""
        return [
            [word, group, "" if score is None else f"{score:.4f}", str(count or "")]
            for word, group, score, count, _ in self.words
        ]


def lexicon(
    model: Embeddings | PathLike,
    words: WordGroups,
    k: int | None = None,
    output: PathLike | None = None,
    *,
    format: Format = "list",
    report: Report = ignore,
) -> Lexicon:
    """Grow each group of a word list with the words that are most like it.

    Args:
        model: The vectors.
        words: A word list's file, a mapping from words to their groups, or the words of one group.
            Those in the group "-" are rejected, and push their like away.
        k: How many words to add to each group, by default 20; or the most synonyms, by default 5.
        output: The file to write. Without it, nothing is saved.
        format: "list", or "synonyms" for Solr and Elasticsearch.
        report: Is called with a note for each word that was left out or answered by a stand-in.
    """
    if format not in get_args(Format):
        raise UsageError(f"--format is list or synonyms, not {format!r}.")
    checked_count("k", k)
    listed = as_groups(words)
    if output:
        inputs = [Path(path) for path in (model, words) if isinstance(path, str | os.PathLike)]
        check_stamped_output(Path(output), _KIND, inputs)
    model = as_model(model, report)
    chosen = find_words(model, listed, report, may_compose=False)
    if format == "synonyms":
        result = Lexicon([], {}, find_synonyms(model, chosen, k or 5))
        text = "".join(f"{line}\n" for line in solr_lines(result.synonyms))
    else:
        result = Lexicon(*grow(model, listed, chosen, k or 20, report), {})
        text = _tab_separated(result.cells())
    if output:
        with stamped_files([Path(output)], _KIND) as (file,):
            file.write(text.encode())
    return result


def _tab_separated(rows: Iterable[list[str]]) -> str:
    csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue()
