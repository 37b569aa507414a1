"""`w2v inspect`: what a corpus holds, and whether it is ready for training."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from w2vcli.cli.display import flattened, print_json, print_table, print_tsv, reporting, say
from w2vcli.cli.options import Inputs, JsonOption, Workers, with_options
from w2vcli.files.replacing import check_stamped_output, check_suffix
from w2vcli.inputs.options import InputFormat
from w2vcli.quoting import printable, shell_words
from w2vcli.tokenizing.settings import TextSettings
from w2vcli.training.options import default_min_count

if TYPE_CHECKING:
    from w2vcli.inspection.findings import Finding
    from w2vcli.inspection.report import Inspection

_MIN_COUNTS = (1, 2, 5, 10, 100)
_SHOWN_NEW_WORDS = 10
_SHOWN_CHARACTERS = 120


@with_options(text=TextSettings)
def inspect(
    inputs: Inputs,
    *,
    new_words: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Write the Thai and Chinese words that the segmenter lacks, for --dictionary.",
        ),
    ] = None,
    as_json: JsonOption = False,
    workers: Workers = None,
    text: TextSettings,
) -> None:
    """Show what a corpus holds, and what to mend before training on it.

    Example: w2v inspect news/ --new-words words.txt
    """
    from w2vcli.inputs.sources import find_sources, input_files
    from w2vcli.inspection.findings import findings
    from w2vcli.inspection.new_words import MIN_COUNT, write_word_list
    from w2vcli.inspection.report import inspect_corpus

    sources = find_sources(inputs, text, stdin_format=InputFormat.TEXT)
    if new_words:
        check_suffix(new_words, [".txt", ".tsv"], "Name a .txt or .tsv file.")
        check_stamped_output(new_words, "words", input_files(sources, text), option="--new-words")
    with reporting() as report:
        corpus = inspect_corpus(
            sources, text, find_new_words=bool(new_words), workers=workers, report=report
        )
    if new_words:
        write_word_list(corpus.new_words or [], new_words)
        if not corpus.new_words:
            say(
                f"{new_words} is empty: no Thai or Chinese word was found that is cut apart "
                f"{MIN_COUNT} times or more."
            )
    min_count = default_min_count(corpus.tokens)
    found = findings(corpus, new_words)
    if as_json:
        print_json(_facts(corpus, min_count, found))
    elif sys.stdout.isatty():
        _show_figures(corpus, min_count)
        _show_findings(found)
    else:
        facts = _facts(corpus, min_count, found)
        numbered = {
            n: dict(enumerate(v, 1)) if isinstance(v, list) else v for n, v in facts.items()
        }
        print_tsv((name, _cell(name, value)) for name, value in flattened(numbered))


def _facts(corpus: "Inspection", min_count: int, found: list["Finding"]) -> dict[str, object]:
    vocabularies = {least: corpus.vocabulary(least) for least in sorted({*_MIN_COUNTS, min_count})}
    repeats = corpus.boilerplate
    return {
        "ready": not any(finding.is_problem for finding in found),
        "files": len(corpus.sources),
        "records": corpus.records,
        "lines": corpus.lines,
        "tokens": corpus.tokens,
        "distinct_words": len(corpus.words),
        "min_count": min_count,
        "vocabulary": {least: words for least, (words, _) in vocabularies.items()},
        "coverage": {least: round(share, 4) for least, (_, share) in vocabularies.items()},
        "scripts": dict(corpus.scripts.most_common()),
        "common_words": corpus.common_words(),
        "repeated_lines": repeats.repeated_lines,
        "repeated_share": round(repeats.repeated_share(), 4),
        "commonest_lines": [{"text": text, "count": n} for text, n in repeats.commonest_lines()],
        "cleaned": dict(corpus.cleaned.most_common()),
        "samples": [{"text": text, "tokens": tokens} for text, tokens in corpus.samples.items()],
        **({} if corpus.new_words is None else {"new_words": len(corpus.new_words)}),
        "findings": [asdict(finding) for finding in found],
    }


def _cell(name: str, value: object) -> str:
    if isinstance(value, tuple):
        return shell_words(value) if name.endswith("options") else " ".join(value)
    return value if isinstance(value, str) else json.dumps(value)


def _show_figures(corpus: "Inspection", min_count: int) -> None:
    def show(title: str, rows: list[tuple[str, str]]) -> None:
        if rows:
            print_table(title, ["", ""], rows)

    title = corpus.sources[0].name if len(corpus.sources) == 1 else "The corpus"
    show(title, _size_rows(corpus))
    if not corpus.tokens:
        return
    vocabularies = [
        (f"{least}", f"{words:,}", f"{share:.1%}", "← what train keeps" * (least == min_count))
        for least in sorted({*_MIN_COUNTS, min_count})
        for words, share in [corpus.vocabulary(least)]
        if words
    ]
    print_table("", ["--min-count", "words", "of the tokens", ""], vocabularies)
    show("Commonest words", [("", "  ".join(corpus.common_words()))])
    repeats, repeated = corpus.boilerplate, corpus.boilerplate.repeated_share()
    show(
        f"Repeated lines: {repeats.repeated_lines:,}, with {repeated:.1%} of the text",
        [(f"{count:,}×", _shortened(line)) for line, count in repeats.commonest_lines()],
    )
    show("Cleaned", [(f"{n:,}", _cleaned(kind)) for kind, n in corpus.cleaned.most_common()])
    samples: list[tuple[str, str]] = []
    for line, tokens in corpus.samples.items():
        samples += ("", _shortened(line)), ("→", _shortened("|".join(tokens)))
    show("Some lines, as they are cut", samples)
    best = (corpus.new_words or [])[:_SHOWN_NEW_WORDS]
    show(
        "The best new words", [(f"{n.count:,}×", f"{n.word}  ← {'|'.join(n.pieces)}") for n in best]
    )


def _size_rows(corpus: "Inspection") -> list[tuple[str, str]]:
    shares = [(name, count / corpus.tokens) for name, count in corpus.scripts.most_common(5)]
    scripts = ", ".join(f"{share:.0%} {name}" for name, share in shares if share >= 0.005)
    has_records = any(
        source.format not in (InputFormat.TEXT, InputFormat.TOKENS) for source in corpus.sources
    )
    rows = [
        (len(corpus.sources), "files" if len(corpus.sources) > 1 else ""),
        (corpus.records, "records" if has_records else ""),
        (corpus.lines, "lines with words"),
        (corpus.tokens, f"tokens: {scripts}" if scripts else "tokens"),
        (len(corpus.words), "different words"),
    ]
    return [(f"{size:,}", name) for size, name in rows if name]


def _cleaned(kind: str) -> str:
    return f"{kind} (--keep-links keeps them)" if kind in ("links", "mail addresses") else kind


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "…"


def _show_findings(found: list["Finding"]) -> None:
    from rich.console import Console
    from rich.text import Text

    console = Console()
    for finding in found:
        label = ("Problem: ", "bold red") if finding.is_problem else ("Tip: ", "bold yellow")
        console.print(Text.assemble(label, printable(finding.text)))
        if finding.options:  # Left for the terminal to wrap, so that it can be copied whole.
            options = printable(shell_words(finding.options))
            console.print(Text(f"    {options}", "cyan"), soft_wrap=True)
    problems = sum(finding.is_problem for finding in found)
    if problems:
        verdict = Text(f"Not ready: {problems} problem{'s' * (problems > 1)}.", "bold red")
    else:
        verdict = Text("Ready for w2v train.", "bold green")
    console.print(Text("\n" * bool(found)) + verdict)
