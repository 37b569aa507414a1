"""From trained weights to a model: its vectors, its n-grams, and the record of how it was made."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from w2vcli.machine import one_blas_thread
from w2vcli.model.embeddings import Embeddings
from w2vcli.model.naming import describe_inputs
from w2vcli.model.parts import ModelInfo, ModelParts
from w2vcli.progress import Note
from w2vcli.training import continuing
from w2vcli.training.adapting import adapt
from w2vcli.training.blend import BlendWeights, blend, counted_vectors
from w2vcli.training.defaults import TINY_TOKENS
from w2vcli.training.job import TrainingJob
from w2vcli.training.loop import Trainer
from w2vcli.training.options import LOSSES, settings_json
from w2vcli.training.planning import Plan
from w2vcli.training.subword_regression import fit_subwords
from w2vcli.training.weights import check_memory, output_share
from w2vcli.version import __version__

_FITTING_BYTES_A_WORD = 1_600
_WORDS_FOR_SUBWORDS = 20_000


def finish(job: TrainingJob, plan: Plan, trainer: Trainer, path: Path) -> Embeddings:
    """The model that will be saved at `path`. This uses the trainer's weights up."""
    with one_blas_thread():
        model = _word_vectors(job, plan, trainer)
        # Do not mix vectors with their n-gram estimate if the base's were, or if --vectors was
        # given.
        mix = not job.continued and "vectors" not in plan.asked
        if _fits_subwords(job, plan):
            model.subwords = fit_subwords(model, job.threads, mix)
        if job.base and not job.continued:
            model = _adapted(job, plan, job.base, model)
        if job.base:
            name = job.base_path.resolve().name if job.base_path else "memory"
            model.info["settings"] |= {"from": name, "base_weight": job.option("base_weight")}
        model.info["text"] = plan.recipe.within(model.words).to_json()
        model.info["corpus"] = _corpus_record(job, plan, path)
    return model


def _adapted(job: TrainingJob, plan: Plan, base: Embeddings, own: Embeddings) -> Embeddings:
    model, adaptation = adapt(base, own, job.option("base_weight"), plan.recipe.merges_variants)
    model.info["base"], model.info["settings"]["dim"] = adaptation._asdict(), base.dim
    job.report(Note(str(adaptation)))
    if _fits_subwords(job, plan) or own.subwords:
        # Fitting n-grams to all of a huge base would take longer than all the rest.
        first = slice(max(len(own), _WORDS_FOR_SUBWORDS))
        commonest = ModelParts(model.words[first], model.vectors[first])
        model.subwords = fit_subwords(commonest, job.threads, mix=False)
    return model


def check_memory_to_finish(job: TrainingJob, plan: Plan) -> None:
    """Fitting n-grams takes more memory than training does, so it is checked before training."""
    if _fits_subwords(job, plan):
        words = len(plan.corpus.vocabulary)
        check_memory(3 * words, plan.settings["dim"], words, _FITTING_BYTES_A_WORD * words)


def _word_vectors(job: TrainingJob, plan: Plan, trainer: Trainer) -> Embeddings:
    corpus, base, vocabulary = plan.corpus, job.continued, plan.corpus.vocabulary
    info = ModelInfo(w2v=__version__, settings=settings_json(plan.settings))
    if trainer.cluster.size > 1:  # The result depends on how the workers were spread.
        info["settings"]["ranks"] = trainer.cluster.size
    weights, rows = trainer.learner.get_weights(), trainer.trained_words(job.threads)
    shares, counted = _blend_weights(plan, base), None
    if shares and shares.counted:  # This takes most memory, so it comes before any copy of weights.
        with ThreadPoolExecutor(job.threads) as pool:
            counted = counted_vectors(corpus, weights, pool, job.report)[rows]
    if len(rows) < len(vocabulary):
        vocabulary, weights = vocabulary.of_words(rows), weights.of_words(rows)
    if base:
        weight = job.option("base_weight")
        vocabulary, weights = continuing.merge_with_base(base, vocabulary, weights, weight)
    if shares:
        with ThreadPoolExecutor(job.threads) as pool:
            counts, center = vocabulary.counts, plan.settings["center"]
            weights = blend(weights, counted, shares, counts, pool, will_be_centred=center)
        info["blend"] = shares._asdict()
    return weights.to_model(vocabulary, plan.settings, info, trainer.losses())


def _blend_weights(plan: Plan, base: Embeddings | None) -> BlendWeights | None:
    if plan.settings["vectors"] != "blend":
        return None
    if base:  # Its vectors hold their counted part already.
        return BlendWeights(0, output_share(base))
    return BlendWeights.of(plan.corpus.tokens, len(plan.corpus.vocabulary), plan.settings)


def _corpus_record(job: TrainingJob, plan: Plan, path: Path) -> dict[str, object]:
    corpus = plan.corpus
    return {
        **describe_inputs(job.inputs, job.base_path, path),
        "fingerprint": hashlib.sha256(" ".join(plan.fingerprint.digests).encode()).hexdigest(),
        "input": "pairs" if corpus.pairs else "text" if job.is_raw else "tokens",
        "kept_tokens": int(corpus.vocabulary.counts.sum()),
        **corpus.figures(),
    }


def _fits_subwords(job: TrainingJob, plan: Plan) -> bool:
    """Only default runs fit n-grams. The others stay plain word2vec."""
    if "subwords" in plan.asked or plan.settings["subwords"] or not plan.may_fit_subwords:
        return False
    if job.continued:
        return job.continued.subwords is not None
    own_pairs = plan.corpus.pairs and "window" not in plan.corpus.pairs.options
    is_tiny = plan.corpus.tokens <= TINY_TOKENS and job.base is None
    return not (own_pairs or is_tiny or LOSSES[plan.settings["loss"]].is_exact)
