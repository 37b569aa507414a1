"""Korean morphemes, by Kiwi."""

from collections.abc import Sequence

from kiwipiepy import Kiwi

from w2vcli.tokenizing.segmenters import ENDING, Segment, one_by_one


def load(words: Sequence[str]) -> Segment:
    # The dictionary of names that span several words would give tokens with spaces.
    kiwi = Kiwi(num_workers=1, load_multi_dict=False)
    for word in words:
        kiwi.add_user_word(word)

    def morphemes(run: str) -> list[str]:
        # Kiwi recognises a particle only after a noun, so an X stands in for the dictionary entry.
        forms = [morpheme.form for morpheme in kiwi.tokenize(run.replace(ENDING, "X"))]
        return [forms[0][1:], *forms[1:]] if run.startswith(ENDING) else forms

    return one_by_one(morphemes)
