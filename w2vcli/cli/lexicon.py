"""`w2v lexicon`: grow groups of seed words into a word list."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from w2vcli.cli.display import print_json, print_table, print_tsv, reporting, say
from w2vcli.cli.options import JsonOption, count_option, output_option
from w2vcli.cli.queries import ModelArgument, WordListArgument

if TYPE_CHECKING:
    from w2vcli.lexicons.lexicon import Lexicon


def lexicon(
    model: ModelArgument,
    words: WordListArgument,
    k: Annotated[
        int | None,
        count_option("-k", "How many words to add to each group.", "20; at most 5 synonyms"),
    ] = None,
    output: Annotated[Path | None, output_option("The word list or synonyms to write.")] = None,
    format: Annotated[
        Literal["list", "synonyms"],
        typer.Option(metavar="NAME", help="list, or synonyms for Solr and Elasticsearch."),
    ] = "list",
    as_json: JsonOption = False,
) -> None:
    """Grow each group of a word list. Words in the group - are rejected, and push their like away.

    Example: w2v lexicon news.w2v seeds.tsv -k 50 -o grown.tsv
    """
    from w2vcli.lexicons import lexicon as stage
    from w2vcli.lexicons.synonyms import solr_lines

    with reporting(live=model.is_file()) as report:
        result = stage.lexicon(model, words, k, output, format=format, report=report)
    if as_json and format == "synonyms":
        print_json(result.synonyms)
    elif as_json:
        checks = {group: check._asdict() for group, check in result.checks.items()}
        print_json({"words": [word._asdict() for word in result.words], "checks": checks})
    elif output:
        pass
    elif format == "synonyms":
        print_tsv([line] for line in solr_lines(result.synonyms))
    elif sys.stdout.isatty():
        _show_new_words(result)
    else:
        print_tsv(result.cells())
    for group, (seeds, found, misfits) in result.checks.items():
        fit = f" These fit it badly: {', '.join(misfits)}" if misfits else ""
        say(f"{group or 'The list'}: {found} of {seeds} seeds would be found from the others.{fit}")
    if format == "synonyms":
        what = f"synonyms for {len(result.synonyms):,} words"
        say(
            f"{f'Wrote {output}:' if output else 'Found'} {what}. Check them: opposites "
            "are close too."
        )
    elif output:
        new = sum(word.is_new for word in result.words)
        say(
            f"Wrote {output}, with {new:,} new words. Move wrong ones to the group -, and "
            "run again."
        )


def _show_new_words(result: "Lexicon") -> None:
    rows_by_group: dict[str, list[list[str]]] = {}
    for word, group, score, count, is_new in result.words:
        if is_new:
            row = [f"{score:.4f}", "-" if count is None else f"{count:,}", word]
            rows_by_group.setdefault(group, []).append(row)
    for group, rows in rows_by_group.items():
        print_table(group, ["score", "count", "new word"], rows)
