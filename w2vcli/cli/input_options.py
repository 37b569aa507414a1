"""The options of every command that reads a corpus."""

from pathlib import Path
from typing import Annotated, Any

import typer

from w2vcli.text.settings import Engine, InputFormat, TextSettings

Inputs = Annotated[
    list[str],
    typer.Argument(
        metavar="INPUT...",
        help="Files (also gz, bz2, xz or zip) or folders, or - for stdin.",
        show_default=False,
    ),
]
Workers = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Cores to use.", show_default="all"),
]
TokenOutput = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        help="The token file to write, such as NAME.tok or NAME.tok.gz.",
        show_default="stdout",
        callback=lambda path: None if path == Path("-") else path,
    ),
]


def _option(*names: str, **details: Any) -> Any:
    return typer.Option(*names, rich_help_panel="Input", **details)


def input_options(
    input_format: Annotated[
        InputFormat | None,
        _option(
            metavar="FORMAT",
            help=f"One of {', '.join(InputFormat)}.",
            show_default="by the suffix",
        ),
    ] = None,
    encoding: Annotated[
        str | None,
        _option(metavar="NAME", help="Such as cp874, big5, cp949 or utf-16.", show_default="utf-8"),
    ] = None,
    field: Annotated[
        str | None,
        _option(
            metavar="NAME",
            help="The JSON key, CSV column or XML element that holds the text.",
            show_default="text",
        ),
    ] = None,
    engine: Annotated[
        list[Engine] | None,
        _option(
            metavar="NAME",
            help="The word segmenter, one for each script. Thai: newmm, nlpo3, deepcut, "
            "deepcut-keras. Chinese: jieba. Korean: kiwi. Japanese, Lao, Khmer, Burmese: icu.",
            show_default="newmm, jieba, icu",
        ),
    ] = None,
    dictionary: Annotated[
        Path | None, _option(metavar="FILE", help="More words to keep whole, one a line.")
    ] = None,
    stopwords: Annotated[
        Path | None, _option(metavar="FILE", help="Words to leave out, one a line.")
    ] = None,
    keep_case: Annotated[bool, _option("--keep-case", help="Do not lower the case.")] = False,
    keep_punctuation: Annotated[
        bool, _option("--keep-punctuation", help="Keep punctuation, symbols and emoji as tokens.")
    ] = False,
    split_sentences: Annotated[
        bool, _option("--split-sentences", help="End a sentence at . ! ? 。 and । too.")
    ] = False,
    drop: Annotated[
        str | None,
        _option(metavar="REGEX", help="Remove what this matches from each line or record first."),
    ] = None,
) -> TextSettings:
    return TextSettings(
        input_format=input_format,
        encoding=encoding,
        field=field,
        engines=tuple(engine or ()),
        dictionary=dictionary,
        stopwords=stopwords,
        keep_case=keep_case,
        keep_punctuation=keep_punctuation,
        split_sentences=split_sentences,
        drop=drop,
    )
