"""The lines that fastText's classifier learns from: `__label__x` and then a text."""

import re
from collections.abc import Iterable, Iterator

from w2vcli.inputs.formats.fields import Request
from w2vcli.inputs.formats.trees import Tree

BEGINNING = re.compile(r"\s*(?:[^\n]*[ \t])?__label__\S")
_LABEL = re.compile(r"(?<!\S)__label__(\S+)")  # As in fastText, it may stand anywhere in its line.


def trees(lines: Iterable[str], request: Request) -> Iterator[Tree]:
    for line in lines:
        labels = list(dict.fromkeys(_LABEL.findall(line)))
        label = labels[0] if len(labels) == 1 else labels or None
        yield {"label": label, "text": _LABEL.sub("", line).strip()}, request.fields
