"""Thai, by the deepcut network, as pythainlp ships it for ONNX Runtime."""

import onnxruntime
from pythainlp.corpus import get_corpus_path
from pythainlp.tokenize import deepcut

from w2vcli.text.segmenters import Segment


def load() -> Segment:
    # pythainlp's own session would start a thread for each core in every worker.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    deepcut._session = onnxruntime.InferenceSession(get_corpus_path("deepcut_onnx"), options)
    return deepcut.segment
