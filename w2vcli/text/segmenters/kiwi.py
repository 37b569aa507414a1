"""Korean morphemes, by Kiwi."""

from collections.abc import Sequence

from kiwipiepy import Kiwi

from w2vcli.text.segmenters import Segment, one_by_one


def load(words: Sequence[str]) -> Segment:
    # The dictionary of names that span several words would give tokens with spaces.
    kiwi = Kiwi(num_workers=1, load_multi_dict=False)
    for word in words:
        kiwi.add_user_word(word)
    return one_by_one(lambda run: [morpheme.form for morpheme in kiwi.tokenize(run)])
