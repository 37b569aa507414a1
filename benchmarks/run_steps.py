"""`w2v train`, with the wall and CPU time of each step: TIMES.json STARTED ARGUMENT...

STARTED is the clock's time when this process was launched. A step's CPU time includes that of the
worker processes which ended in it. A step runs until the next begins.
"""

import importlib.abc
import importlib.machinery
import json
import os
import sys
import time
from pathlib import Path

FIRST_STEP = "Starting"
# The function with which each further step begins.
STEPS = {
    "w2vcli.training.planning": {"make_plan": "Cutting and counting"},
    "w2vcli.training.train": {"_learn": "Network", "save_or_let_wait": "Saving"},
    "w2vcli.training.finishing": {"_word_vectors": "Blend", "fit_subwords": "N-grams"},
}


class StepClock(importlib.abc.MetaPathFinder):
    """Wraps those functions as their modules are imported, so that imports stay where they are."""

    def __init__(self, started):
        self.times = {}
        self._step, self._wall, self._cpu = FIRST_STEP, started, 0

    def begin(self, step):
        wall, cpu = time.time(), sum(os.times()[:4])
        self.times[self._step] = wall - self._wall, cpu - self._cpu
        self._step, self._wall, self._cpu = step, wall, cpu

    def find_spec(self, name, path, target=None):
        if name not in STEPS:
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        execute = spec.loader.exec_module

        def execute_and_wrap(module):
            execute(module)
            for function, step in STEPS[name].items():
                setattr(module, function, self._beginning(step, getattr(module, function)))

        spec.loader.exec_module = execute_and_wrap
        return spec

    def _beginning(self, step, function):
        def wrapped(*arguments, **options):
            self.begin(step)
            return function(*arguments, **options)

        return wrapped


if __name__ == "__main__":
    output, clock = Path(sys.argv[1]), StepClock(float(sys.argv[2]))
    sys.meta_path.insert(0, clock)
    sys.argv[1:3] = ["train"]
    from w2vcli.cli.app import main

    try:
        main()
    finally:
        clock.begin(None)
        if os.environ.get("PMI_RANK", "0") == "0":
            output.write_text(json.dumps(clock.times))
