"""`w2v associate`: where words lie between two poles, and WEAT."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from w2vcli.cli.display import (
    figure_cell,
    flattened,
    print_json,
    print_table,
    print_tsv,
    reporting,
    say,
)
from w2vcli.cli.options import JsonOption, Seed, Workers, named_output_option, with_options
from w2vcli.cli.queries import WordListArgument
from w2vcli.quoting import printable
from w2vcli.tokenizing.settings import TextSettings

if TYPE_CHECKING:
    from w2vcli.lexicons.associate import Association, Position

_BAR_CELLS = 31


@with_options(text=TextSettings)
def associate(
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="A model, or a corpus, which is resampled too.")
    ],
    words: WordListArgument,
    *,
    axis: Annotated[
        tuple[str, str],
        typer.Option(metavar="A B", help="The groups that are the poles. A is the positive one."),
    ],
    targets: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="X Y", help="Test whether X lies nearer to A than Y does (WEAT)."),
    ] = None,
    output: Annotated[
        Path | None, named_output_option("FILE", "A figure to draw, NAME.svg.", "none")
    ] = None,
    seed: Seed = None,
    workers: Workers = None,
    as_json: JsonOption = False,
    text: TextSettings,
) -> None:
    """Place words between two poles, such as good and bad, with intervals.

    Example: w2v associate news.w2v words.tsv --axis good bad -o axis.svg

    Example: w2v associate news/ words.tsv --axis male female --targets career family
    """
    from w2vcli.lexicons import associate as stage

    with reporting(live=not Path(model, "model.json").exists()) as report:
        result = stage.associate(
            model,
            words,
            axis,
            targets,
            output,
            text=text,
            seed=seed,
            workers=workers,
            report=report,
        )
    figures = {
        **(result.weat._asdict() if result.weat else {}),
        "resamples": result.resamples,
        "words": result.words,
        "median_count": result.median_counts,
    }
    if as_json:
        print_json({**figures, "positions": [each._asdict() for each in result.positions]})
    elif sys.stdout.isatty():
        _show_positions(result.positions, axis)
        if targets:
            typer.secho(printable(_verdict(result, axis, targets)), bold=True)
    elif targets:
        print_tsv((name, figure_cell(value)) for name, value in flattened(figures))
    else:
        print_tsv(list(map(figure_cell, each)) for each in result.positions)
    say(_basis(result, [*axis, *(targets or ())]))
    if output:
        say(f"Wrote {output}.")


def _show_positions(positions: list["Position"], axis: tuple[str, str]) -> None:
    reach = max(max(-each.low, each.high) for each in positions) or 1

    def cell_of(value: float) -> int:
        return round((value / reach + 1) / 2 * (_BAR_CELLS - 1))

    rows = []
    for word, group, position, low, high in positions:
        bar = [" "] * _BAR_CELLS
        bar[cell_of(0)] = "│"
        bar[cell_of(low) : cell_of(high) + 1] = "─" * (cell_of(high) + 1 - cell_of(low))
        bar[cell_of(position)] = "●"
        numbers = [f"{value:.3f}" for value in (position, low, high)]
        rows.append([*numbers, f"{''.join(bar)} {word}{f' ({group})' if group else ''}"])
    print_table(f"← {axis[1]} · {axis[0]} →", ["position", "low", "high", ""], rows)


def _verdict(result: "Association", axis: tuple[str, str], targets: tuple[str, str]) -> str:
    assert result.weat
    effect, low, high, p, *_ = result.weat
    figures = f"effect size {effect:.2f}, 95% interval {low:.2f} to {high:.2f}, p = {p:.2g}"
    if p >= 0.05 or low <= 0 <= high:
        return f"{targets[0]} and {targets[1]} do not clearly differ on this axis: {figures}."
    nearer, other = targets if effect > 0 else targets[::-1]
    return f"{nearer} lies nearer to {axis[0]} than {other} does: {figures}."


def _basis(result: "Association", groups: list[str]) -> str:
    """What the intervals rest on.

    Words' counts are shown, since frequency alone can part groups.
    """
    sizes = [f"{group} {result.words[group]}" for group in groups]
    counts = [f"{result.median_counts[group]:,.0f}" for group in groups if result.median_counts]
    seen = f", with median counts of {', '.join(counts)}" if counts else ""
    text = (
        f"and of the text ({result.resamples} resamples)"
        if result.resamples
        else "but not of the text; for that, name the corpus"
    )
    return f"Words measured: {', '.join(sizes)}{seen}. Intervals cover the choice of words, {text}."
