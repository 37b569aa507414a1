"""`w2v compare`: the words that two corpora use differently."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from w2vcli.cli.display import print_json, print_json_list, print_table, print_tsv, reporting, say
from w2vcli.cli.options import JsonOption, Seed, Workers, count_option, with_options
from w2vcli.cli.queries import as_utf8
from w2vcli.quoting import printable
from w2vcli.tokenizing.settings import TextSettings


@with_options(text=TextSettings)
def compare(
    a: Annotated[
        str, typer.Argument(metavar="A", help="A corpus, a value of the column --by, or a model.")
    ],
    b: Annotated[str, typer.Argument(metavar="B", help="Another of the same kind.")],
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="WORD...", help="Words to look at; none lists those that differ."),
    ] = None,
    *,
    table: Annotated[
        Path | None, typer.Option("--in", metavar="TABLE", help="Compare rows of this table.")
    ] = None,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Its column that has A and B.")
    ] = None,
    k: Annotated[
        int | None,
        count_option(
            "-k",
            "The most words to list, or for models the neighbours to show for a WORD.",
            "20 words; 10 neighbours",
        ),
    ] = None,
    min_count: Annotated[
        int | None,
        count_option("--min-count", "Leave out words seen fewer times in A or B.", "10"),
    ] = None,
    seed: Seed = None,
    workers: Workers = None,
    as_json: JsonOption = False,
    text: TextSettings,
) -> None:
    """Test which words are used differently in two periods, outlets or authors.

    Example: w2v compare news-2020/ news-2024/

    Example: w2v compare left right --in speeches.csv --by party
    """
    from w2vcli.comparing import compare as stage

    with reporting() as report:
        changes = stage.compare(
            a,
            b,
            list(map(as_utf8, words or [])),
            k,
            min_count,
            table=table,
            by=by,
            text=text,
            seed=seed,
            workers=workers,
            allow_missing=True,
            report=report,
        )
    for error in changes.errors:
        say(str(error))
    is_test = "tested" in changes.summary
    if as_json and is_test:
        print_json({**changes.summary, "words": list(map(_as_json, changes))})
    elif as_json:
        print_json_list(map(_as_json, changes))
    elif not sys.stdout.isatty():
        print_tsv(
            (c.word, f"{c.change:.2f}", _count(c.count_a), _count(c.count_b)) for c in changes
        )
    elif words:
        for change in changes:
            (_show_uses if is_test else _show_neighbors)(change, a, b)
    elif changes:
        _show_list(changes, "contexts" if is_test else "neighbors")
    if changes.errors:
        raise typer.Exit(1)
    if not is_test:
        say(
            f"This is how far words moved, of {changes.summary['shared']:,} that the models share. "
            "It is no test: some words move furthest even where nothing differs. For a test, "
            "name the two corpora."
        )
    elif not words:
        _say_what_the_list_is(changes.summary, len(changes), a, b)
    elif not (as_json or sys.stdout.isatty()):
        for change in changes:
            say(_verdict(change))


def _as_json(change: Any) -> dict[str, Any]:
    fields = asdict(change) | {"stand_in": change.stand_in and change.stand_in._asdict()}
    if "lines_a" not in fields:
        return {**fields, "came": change.came, "went": change.went}
    return fields | {
        key: [line._asdict() for line in fields[key]] for key in ("lines_a", "lines_b")
    }


def _say_what_the_list_is(summary: dict[str, Any], shown: int, a: str, b: str) -> None:
    tested, differing = f"Of {summary['tested']:,} words tested", summary["differing"]
    if differing:
        false = summary["expected_false"]
        expected = f"about {false:,.0f}" if false >= 1 else "fewer than one"
        verb = "differs" if differing == 1 else "differ"
        rest = f" These are the first {shown:,}; -k lists more." if shown < differing else ""
        say(f"{tested}, {differing:,} {verb}, with {expected} expected to be false.{rest}")
    else:
        say(f"{tested}, none differs more than chance would make it.")
    for name, words in ((a, summary["only_a"]), (b, summary["only_b"])):
        if words:
            say(f"Only in {name}, so not tested: {', '.join(words)}")


def _count(count: int | None, style: str = "") -> str:
    return "-" if count is None else format(count, style)


def _show_list(changes: list[Any], evidence: str) -> None:
    rows = []
    for change in changes:
        first, second = (" ".join(getattr(change, f"{evidence}_{side}")[:3]) for side in "ab")
        counts = _count(change.count_a, ","), _count(change.count_b, ",")
        rows.append([f"{change.change:.1f}", *counts, f"{change.word}: {first} → {second}"])
    title = evidence.replace("neighbors", "neighbours")
    print_table("", ["change", "in A", "in B", f"word: {title} in A → in B"], rows)


def _verdict(change: Any) -> str:
    if change.differs:
        rate = f"{max(change.false_rate, 0.001):.1%}"
        return f"{change.word} differs, by {change.change:.1f}, at a rate of false finds of {rate}."
    return f"{change.word} does not clearly differ."


def _show_uses(change: Any, a: str, b: str) -> None:
    typer.secho(printable(_verdict(change)) + "\n", bold=True)
    for name, count, contexts, lines in (
        (a, change.count_a, change.contexts_a, change.lines_a),
        (b, change.count_b, change.contexts_b, change.lines_b),
    ):
        rows = [["contexts", "  ".join(contexts)]]
        rows += [[f"{Path(line.file).name}:{line.record}", line.text] for line in lines]
        print_table(f"In {name}, seen {count:,}×", ["", ""], rows, numbers=False)


def _show_neighbors(change: Any, a: str, b: str) -> None:
    rows = []
    for name, count, neighbors in (
        (a, change.count_a, change.neighbors_a),
        (b, change.count_b, change.neighbors_b),
    ):
        rows.append([name if count is None else f"{name}, seen {count:,}×", "  ".join(neighbors)])
    rows += [["went", "  ".join(change.went)], ["came", "  ".join(change.came)]]
    print_table(f"{change.word}: a change of {change.change:.1f}", ["", ""], rows, numbers=False)
