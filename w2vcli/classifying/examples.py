"""Reading labelled texts from a table, from fastText's lines, or from a folder for each label."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from w2vcli.classifying.features import LONGEST_TEXT, is_blank
from w2vcli.classifying.learning import LONGEST_LABEL
from w2vcli.errors import W2VError
from w2vcli.inputs.dropping import dropper
from w2vcli.inputs.formats import Record, has_columns
from w2vcli.progress import Note
from w2vcli.tokenizing.cleaning.normalize import normalize_word
from w2vcli.tokenizing.feed import Feed
from w2vcli.tokenizing.records import no_longer_than

# What pandas reads as a missing value, and what Spark and pyarrow name the folder of one.
_MISSING = {
    *("", "#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN"),
    *("<NA>", "N/A", "NA", "NULL", "NaN", "None", "n/a", "nan", "null"),
    "__HIVE_DEFAULT_PARTITION__",
}
_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")  # pandas writes 1 as 1.0 once its column has a blank.


class Example(NamedTuple):
    file: str
    record: int
    text: str
    label: str


class Examples(NamedTuple):
    labelled: list[Example]
    unlabelled: list[str]
    """The texts of the other records."""


def read_examples(feed: Feed, column: str, known: Collection[str] = ()) -> Examples:
    """Labels that differ only by case, blanks or a full stop take the `known` or commonest one."""
    found = list(_examples(feed, column))
    unlabelled = [example.text for example in found if not example.label]
    if len(unlabelled) == len(found):
        raise W2VError(f"No record of {feed.sources[0].name} has a value of '{column}'.")
    if unlabelled:
        feed.report(Note(f"{len(unlabelled):,} records have no {column}, or one such as NA."))
    drop = dropper(feed.settings.drop)
    labelled = [example for example in found if example.label and not is_blank(drop(example.text))]
    if blank := len(found) - len(unlabelled) - len(labelled):
        if not labelled:
            raise W2VError(f"No labelled record of {feed.sources[0].name} has any text.")
        feed.report(Note(f"{blank:,} labelled records have no text, and are left out."))
    usual: dict[str, str] = {}
    spellings = {}
    for label in [*known, *dict(Counter(example.label for example in labelled).most_common())]:
        spellings[label] = usual.setdefault(normalize_word(label).removesuffix("."), label)
        if spellings[label] != label:
            feed.report(Note(f"The label '{label}' counts as '{spellings[label]}'."))
        elif known and label not in known:
            feed.report(Note(f"No training row has the label '{label}', so it is never predicted."))
    return Examples([each._replace(label=spellings[each.label]) for each in labelled], unlabelled)


def _examples(feed: Feed, column: str) -> Iterator[Example]:
    files_by_folder = Counter(source.subfolder for source in feed.sources if source.subfolder)
    for source, report in feed.each_source():
        if (
            files_by_folder
            and source.subfolder is not None
            and not has_columns(source, feed.settings)
        ):
            # A file is one text. But where each label has a single file, its records are the texts.
            texts = [record.text for record in feed.records_of(source, report)]
            texts = ["\n".join(texts)] if max(files_by_folder.values()) > 1 else texts
            records: Iterable[Record] = (Record(text, [source.subfolder]) for text in texts)
        else:
            records = feed.records_of(source, report, [column])
        for number, record in enumerate(no_longer_than(LONGEST_TEXT, records, source), 1):
            place = f"{source.name}, record {number}"
            yield Example(source.name, number, record.text, _label(record.cells[0].strip(), place))


def _label(cell: str, place: str) -> str:
    if len(cell) > LONGEST_LABEL:
        raise W2VError(
            f"{place}: its label has {len(cell):,} characters, and the limit is {LONGEST_LABEL}. "
            "A text may have slipped into that column."
        )
    if "\n" in cell:
        several = ", ".join(cell.split("\n"))
        raise W2VError(f"{place} has several labels: {several}. Give each text one label.")
    if number := _WHOLE_NUMBER.fullmatch(cell):
        return number[1]
    return "" if cell in _MISSING else " ".join(cell.split())
