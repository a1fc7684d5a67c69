"""The time and GPU memory of each RoBERTa recipe on Reuters, from an empty cache.

    python benchmarks/gpu.py [ENCODER]

This needs a CUDA GPU. `paper` stops after two of its fifty epochs.
"""

import os
import sys
import tempfile
import time
import warnings
from dataclasses import replace

import torch

from mltc_course import corpora, recipes, training
from mltc_course._utils import hardware

RECIPES = [
    recipes.get("roberta_full"),
    recipes.get("roberta_cpu"),
    replace(recipes.get("paper"), epochs=2),
]


def measure(recipe: recipes.Recipe, corpus: corpora.Corpus) -> str:
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    started = time.perf_counter()
    with warnings.catch_warnings(action="ignore"):  # random weights may predict nothing
        curve = training.train(recipe, corpus, "aslwc", progress=False)[1].curve
    return (
        f"{recipe.name:13}{time.perf_counter() - started:5.0f} s in all, "
        f"{curve[-1]['seconds']:5.1f} s in the last of {len(curve)} epochs, "
        f"{torch.cuda.max_memory_reserved() / 1e9:4.1f} GB"
    )


if __name__ == "__main__":
    os.environ["MLTC_DEVICE"] = "cuda"
    reuters = corpora.load("reuters")
    encoder = sys.argv[1] if sys.argv[1:] else recipes.Recipe.encoder
    print(hardware.describe())
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty_cache:
        os.environ["MLTC_CACHE"] = empty_cache
        for recipe in RECIPES:
            print(measure(replace(recipe, encoder=encoder), reuters), flush=True)
