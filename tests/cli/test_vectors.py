import json

import numpy as np

from tests.model.samples import ROYAL, random_model, royal_with_subwords

ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_piped_vectors_are_exact(w2v, tmp_path):
    model = random_model()
    model.save(tmp_path / "m.w2v")
    done = w2v("vectors", "m.w2v", "-", stdin="w2\nw0\n")
    rows = np.array([line.split("\t") for line in done.stdout.splitlines()])
    assert rows[:, 0].tolist() == ["w2", "w0"]
    assert np.array_equal(rows[:, 1:].astype(np.float32), model.vectors[[2, 0]])


def test_json_marks_composed_words_and_unknown_ones_are_reported(w2v, tmp_path):
    royal_with_subwords().save(tmp_path / "m.w2v")
    done = w2v("vectors", "m.w2v", "เเมว", "zzz", "queens", "--json", status=1, env=ASCII_LOCALE)
    assert json.loads(done.stdout) == [
        {
            "query": "เเมว",
            "word": "แมว",
            "composed": False,
            "stand_in": None,
            "vector": ROYAL["แมว"],
        },
        {
            "query": "queens",
            "word": "queens",
            "composed": True,
            "stand_in": "composed",
            "vector": ROYAL["queen"],
        },
    ]
    assert '"zzz" is not in the model' in done.stderr
