import numpy as np
import pytest

from tests import corpora
from tests.kernels import plain
from w2vcli.kernels import reference
from w2vcli.training.schedule import Schedule
from w2vcli.training.softmax import ExactSoftmax

SENTENCES = [["a", "b", "c", "a", "d"], ["e", "a", "a"]]


def learner_for(folder, **options):
    settings = corpora.settings(
        **{"loss": "softmax", "dim": 3, "window": 2, "init": "uniform", **options}
    )
    corpus = corpora.encoded(folder, SENTENCES)
    ids = [[corpus.vocabulary.words.index(word) for word in words] for words in SENTENCES]
    examples = [(context, word) for word, context in plain.windows(ids, 2)]
    if settings["model"] == "skipgram":
        examples = [([word], other) for context, word in examples for other in context]
    return ExactSoftmax(Schedule(corpus, settings)), examples


def layers_of(learner):
    weights = learner.get_weights()
    layers = weights.inputs, weights.outputs, weights.hidden_bias, weights.output_bias
    return [np.float64(0 if layer is None else layer.copy()) for layer in layers]


def mean_loss(layers, examples, relu):
    return np.mean([reference.softmax_loss(layers, *example, relu) for example in examples])


def epoch(learner, number=0):
    ((loss, predictions),) = learner.train(range(number, number + 1), lambda: False)
    return loss / predictions


@pytest.mark.parametrize("model", ["skipgram", "cbow"])
@pytest.mark.parametrize("batch_size", [0, 1000])
@pytest.mark.parametrize(("bias", "activation"), [(False, "linear"), (True, "relu")])
def test_a_step_goes_down_the_gradient(tmp_path, model, batch_size, bias, activation):
    options = {"model": model, "batch_size": batch_size, "bias": bias, "activation": activation}
    learner, examples = learner_for(tmp_path, optimizer="sgd", lr=1.0, weight_decay=0.1, **options)
    before = layers_of(learner)

    def loss():
        return mean_loss(before, examples, activation == "relu")

    assert epoch(learner) == pytest.approx(loss(), rel=1e-5)
    for old, new in list(zip(before, layers_of(learner), strict=True))[: 4 if bias else 2]:
        np.testing.assert_allclose(old - new, plain.gradient(loss, old) + 0.1 * old, atol=1e-5)


@pytest.mark.parametrize("batch_size", [0, 20])
def test_adam_follows_its_definition(tmp_path, batch_size):
    learner, examples = learner_for(tmp_path, batch_size=batch_size, lr=0.1)
    layers = layers_of(learner)
    means, squares = np.zeros((2, 2, *layers[0].shape))
    for step in range(1, 6):
        epoch(learner, step - 1)
        slopes = np.array(
            [plain.gradient(lambda: mean_loss(layers, examples, False), m) for m in layers[:2]]
        )
        means, squares = 0.9 * means + 0.1 * slopes, 0.999 * squares + 0.001 * slopes**2
        moves = 0.1 * means / (1 - 0.9**step) / np.sqrt(squares / (1 - 0.999**step))
        layers[0] -= moves[0]
        layers[1] -= moves[1]
    np.testing.assert_allclose(layers_of(learner)[:2], layers[:2], atol=2e-3)


def test_dropout_switches_units_off_and_scales_the_others(tmp_path):
    learner, examples = learner_for(
        tmp_path, dim=1, dropout=0.25, optimizer="sgd", lr=1e-30, epochs=400
    )
    layers = layers_of(learner)
    on = mean_loss([layers[0] / 0.75, *layers[1:]], examples, False)
    measured = np.mean([epoch(learner, number) for number in range(400)])
    assert measured == pytest.approx(0.75 * on + 0.25 * np.log(5), rel=0.01)


@pytest.mark.parametrize(("batch_size", "steps"), [(1, 20), (7, 3), (0, 1)])
def test_batch_size_sets_the_steps_of_an_epoch(tmp_path, batch_size, steps):
    learner, examples = learner_for(tmp_path, batch_size=batch_size)
    epoch(learner)
    assert len(examples) == 20
    assert learner.state()["counters"].tolist() == [0, steps]


@pytest.mark.parametrize("model", ["skipgram", "cbow"])
def test_the_kernel_and_matrix_products_agree_over_several_chunks(tmp_path, model):
    corpus = corpora.encoded(tmp_path, corpora.topics(400))
    options = {"model": model, "loss": "softmax", "bias": True, "optimizer": "sgd", "lr": 1.0}
    results = []
    for size in (0, 10**6):
        schedule = Schedule(corpus, corpora.settings(**options, batch_size=size, init="uniform"))
        learner, steps = ExactSoftmax(schedule), schedule.epoch_steps
        for step in range(steps):
            learner.train(range(step, steps), lambda: False)
        results.append(learner.state())
    assert steps > 1
    for name in ("weights", "record", "counters"):
        np.testing.assert_allclose(results[0][name], results[1][name], atol=1e-4)


def test_a_window_that_straddles_two_batches_is_parted(tmp_path):
    corpus = corpora.encoded(tmp_path, corpora.topics(20))
    learner = ExactSoftmax(Schedule(corpus, corpora.settings(loss="softmax", batch_size=101)))
    ((_, pairs),) = learner.train(range(2), lambda: False)
    assert learner.state()["counters"].tolist() == [pairs % 101, pairs // 101]


def test_keep_best_gives_the_weights_after_the_best_epoch(tmp_path):
    options = {"lr": 0.7, "batch_size": 1, "epochs": 30}
    learner, _ = learner_for(tmp_path, **options)
    history = [(epoch(learner, number), layers_of(learner)[0]) for number in range(30)]
    best = min(range(30), key=lambda number: history[number][0])
    keeper, _ = learner_for(tmp_path, keep_best=True, **options)
    for number in range(30):
        epoch(keeper, number)
    assert best < 29
    np.testing.assert_array_equal(layers_of(keeper)[0], history[best][1])
