"""`w2v compare`: the words that two corpora use differently."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from w2vcli.cli.display import print_json_list, print_table, print_tsv, say
from w2vcli.cli.options import JsonOption, count_option
from w2vcli.cli.queries import as_utf8, open_model

if TYPE_CHECKING:
    from w2vcli.evaluation.comparison import WordChange


def compare(
    a: Annotated[Path, typer.Argument(metavar="A", help="A model folder or a vector file.")],
    b: Annotated[Path, typer.Argument(metavar="B", help="Another, of any dimensions.")],
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="WORD...", help="Words to look at; none ranks all."),
    ] = None,
    k: Annotated[
        int | None,
        count_option(
            "-k",
            "How many words to rank, or neighbours to show for a WORD.",
            "up to 20 that stand out; 10 neighbours",
        ),
    ] = None,
    min_count: Annotated[
        int | None,
        count_option("--min-count", "Leave out words seen fewer times in A or B.", "10"),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show which words are used differently in two periods, outlets or authors.

    Example: w2v compare 2020.w2v 2024.w2v
    """
    from w2vcli.evaluation.comparison import Comparison
    from w2vcli.model.lookup import QueryError

    comparison = Comparison(open_model(a), open_model(b), min_count)
    changes = [] if words else comparison.ranked(k)
    for word in words or []:
        try:
            changes.append(comparison.of_word(as_utf8(word), k))
        except QueryError as error:
            say(str(error))
    if as_json:
        print_json_list(
            {**asdict(c), "stands_out": c.stands_out, "came": c.came, "went": c.went}
            for c in changes
        )
    elif not sys.stdout.isatty():
        print_tsv(
            (c.word, f"{c.change:.2f}", _count(c.count_a), _count(c.count_b)) for c in changes
        )
    elif words:
        for change in changes:
            _show_word(change, str(a), str(b))
    elif changes:
        rows = [
            [f"{c.change:.1f}", _count(c.count_a, ","), _count(c.count_b, ","), _summary(c)]
            for c in changes
        ]
        print_table("", ["change", "in A", "in B", "word: neighbours in A → in B"], rows)
    if not words:
        found = f"{comparison.standing_out:,}" if comparison.standing_out else "none"
        say(f"Of {len(comparison.words):,} shared words, {found} moved far enough to stand out.")
    elif len(changes) < len(words):
        raise typer.Exit(1)


def _count(count: int | None, style: str = "") -> str:
    return "-" if count is None else format(count, style)


def _summary(change: "WordChange") -> str:
    return f"{change.word}: {' '.join(change.neighbors_a[:3])} → {' '.join(change.neighbors_b[:3])}"


def _show_word(change: "WordChange", a: str, b: str) -> None:
    verdict = "which stands out" if change.stands_out else "which does not stand out"
    rows = []
    for name, count, neighbors in (
        (a, change.count_a, change.neighbors_a),
        (b, change.count_b, change.neighbors_b),
    ):
        rows.append([name if count is None else f"{name}, seen {count:,}×", "  ".join(neighbors)])
    rows += [["went", "  ".join(change.went)], ["came", "  ".join(change.came)]]
    print_table(
        f"{change.word}: a change of {change.change:.1f}, {verdict}", ["", ""], rows, numbers=False
    )
