"""Thai, by the original deepcut package on TensorFlow."""

import warnings
from itertools import pairwise

from w2vcli.tokenizing.segmenters import Segment, one_by_one


def load() -> Segment:
    with warnings.catch_warnings(action="ignore"):  # about deepcut's own, older code
        from deepcut import DeepcutTokenizer
        from deepcut.utils import create_feature_array

        model = DeepcutTokenizer().model

    def segment(run: str) -> list[str]:
        # `deepcut.tokenize` does the same through `predict`, which is slow and draws a bar.
        starts_word = (
            model.predict_on_batch(list(create_feature_array(run, n_pad=21))).ravel() > 0.5
        )
        starts = [index for index in range(1, len(run)) if starts_word[index]]
        return [run[start:end] for start, end in pairwise([0, *starts, len(run)])]

    return one_by_one(segment)
