"""Where the time of `roberta_full` goes: PyTorch's profiler on one short epoch of Reuters.

    python benchmarks/training_profile.py [DOCUMENTS]

It uses bfloat16 where the processor has it, unless MLTC_FLOAT32=1.
"""

import sys
import warnings
from collections import Counter
from dataclasses import replace

import transformers
from torch.profiler import ProfilerActivity, profile
from training_speed import sample_of

from mltc_course import corpora, encoders, losses, recipes, training
from mltc_course._utils import hardware
from mltc_course.model import Classifier

RECIPE = replace(recipes.get("roberta_full"), epochs=1)


def time_by_operation(corpus: corpora.Corpus, documents: corpora.Split) -> Counter[str]:
    """Microseconds in each of PyTorch's operations, not counting the operations that it calls."""
    features = encoders.encode(documents.texts, RECIPE)
    model = Classifier(RECIPE, len(corpus.label_names), features)
    one = encoders.encode(documents.texts[:1], RECIPE), documents.labels[:1]
    loss = losses.make_loss("aslwc", corpus.train.labels)
    with (
        warnings.catch_warnings(action="ignore"),  # too short a run to predict anything
        profile(activities=[ProfilerActivity.CPU]) as profiler,
    ):
        training.fit(model, loss, (features, documents.labels), one, progress=False)
    return Counter({event.key: event.self_cpu_time_total for event in profiler.key_averages()})


if __name__ == "__main__":
    transformers.logging.set_verbosity_error()
    reuters = corpora.load("reuters")
    size = int(sys.argv[1]) if sys.argv[1:] else 320
    spent = time_by_operation(reuters, sample_of(reuters, size))
    print(hardware.describe())
    print(f"{spent.total() / 1e6:.0f} seconds in PyTorch's operations")
    for operation, time in spent.most_common(12):
        print(f"{time / spent.total():6.1%}  {operation}")
