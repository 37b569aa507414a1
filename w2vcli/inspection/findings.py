"""From what a corpus holds to what its owner may want to do about it, each with its options."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from w2vcli.inputs.options import InputFormat
from w2vcli.inspection.report import Inspection

_SMALL_CORPUS = 100_000  # tokens
_ENOUGH_FOR_NEW_WORDS = 10_000
_MOST_KINDS = 5


@dataclass(frozen=True)
class Finding:
    """`text` leads up to `options`. A problem spoils the vectors; any other finding is a tip."""

    name: str
    is_problem: bool
    text: str
    options: tuple[str, ...] = ()


def findings(corpus: Inspection, new_words_file: Path | None) -> list[Finding]:
    """The findings, problems first.

    Args:
        corpus: What `inspect_corpus` counted.
        new_words_file: Where its new words were written, if they were looked for.
    """
    found = list(_about_files(corpus))
    if not corpus.tokens:
        text = "There are no words. Check --field, --drop and --stopwords, or --keep-punctuation."
        found.append(Finding("no_words", True, text))
    # While most files are misread, the figures say little about the text in them.
    elif 2 * sum(map(len, corpus.guesses.values())) <= len(corpus.sources):
        found += [*_about_lines(corpus), *_about_words(corpus)]
        found += _about_segmenters(corpus, new_words_file)
    return sorted(found, key=lambda finding: not finding.is_problem)


def _about_files(corpus: Inspection) -> Iterator[Finding]:
    kinds = sorted(corpus.guesses.items(), key=lambda kind: -len(kind[1]))
    for guess, names in kinds[:_MOST_KINDS]:
        subject = (
            f"{names[0]} and {len(names) - 1:,} more look" if names[1:] else f"{names[0]} looks"
        )
        text = f"{subject} like {guess.kind}. "
        if "--input-format" in guess.options and len(names) < len(corpus.sources):
            text += "Options apply to every input, so tokenize such files apart from the others. "
        # A few odd files among many do little harm.
        is_problem = len(names) >= len(corpus.sources) / 20
        yield Finding("format", is_problem, text + guess.advice, guess.options)


def _about_lines(corpus: Inspection) -> Iterator[Finding]:
    repeats, share = corpus.boilerplate.repeated_lines, corpus.boilerplate.repeated_share()
    # A poem's refrain is no boilerplate.
    if share >= 0.02 and repeats >= 10:
        text = (
            f"{repeats:,} lines, with {share:.0%} of the text, "
            "repeat an earlier one and so weigh more in training. To count each line once:"
        )
        yield Finding("repeats", share >= 0.1, text, ("--dedupe",))
    for affix in corpus.boilerplate.affixes():
        text = (
            f"{affix.share:.0%} of the different lines {'begin' if affix.at_start else 'end'} with "
            f"“{affix.text}”{', with any number for 0' if '0' in affix.text else ''}. "
            "If that is boilerplate:"
        )
        yield Finding("boilerplate", False, text, _for_raw_text(corpus, "--drop", affix.pattern))
    if corpus.lines >= 10 and corpus.tokens < 1.5 * corpus.lines:
        text = (
            "Most lines are a single word, and a word is learnt only from others in its line. "
            "If this is a word list, give it to --dictionary or --stopwords beside a text."
        )
        yield Finding("single_words", True, text)


def _about_words(corpus: Inspection) -> Iterator[Finding]:
    # A corpus of nothing but numbers is one of ids.
    if 0.1 <= (share := corpus.scripts["Numbers"] / corpus.tokens) < 1:
        text = f"{share:.0%} of the tokens are numbers. To leave them out:"
        yield Finding("numbers", False, text, _for_raw_text(corpus, "--drop", r"\d[\d.,:]*"))
    if corpus.tokens < _SMALL_CORPUS:
        text = (
            f"With {corpus.tokens:,} tokens, the vectors will show how this text uses its words, "
            "rather than what they mean elsewhere. To build on a model of a larger corpus:"
        )
        yield Finding("small", False, text, ("--from", "MODEL"))


def _about_segmenters(corpus: Inspection, new_words_file: Path | None) -> Iterator[Finding]:
    scripts = corpus.scripts
    if corpus.new_words:
        count, where = len(corpus.new_words), "" if corpus.is_cut_here else " on uncut text"
        text = (
            f"{new_words_file} lists {count:,} likely word{'s' * (count > 1)} that the segmenter "
            f"lacks. Delete the lines that you do not want, then train{where} with:"
        )
        yield Finding("new_words", False, text, ("--dictionary", str(new_words_file)))
    if not corpus.is_cut_here:
        return
    is_japanese = scripts["Hiragana"] > scripts["Han"] / 10
    unspaced = scripts["Thai"] + scripts["Hangul"] + (0 if is_japanese else scripts["Han"])
    is_searched = corpus.new_words is not None or corpus.recipe.dictionary
    if unspaced >= max(_ENOUGH_FOR_NEW_WORDS, corpus.tokens / 10) and not is_searched:
        text = "Names and words that the segmenter lacks are cut into scraps. To find them:"
        yield Finding("new_words", False, text, ("--new-words", "new-words.txt"))


def _for_raw_text(corpus: Inspection, *options: str) -> tuple[str, ...]:
    """A token file is taken as it is, unless it is read as text."""
    all_tokens = all(source.format is InputFormat.TOKENS for source in corpus.sources)
    return ("--input-format", "text", *options) if all_tokens else options
