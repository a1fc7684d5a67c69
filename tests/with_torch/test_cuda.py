"""On a real GPU, with the CPU as the oracle. Where there is none, these are skipped."""

import numpy as np
import pytest
import torch

from mltc_course import encoders, losses, own_data, tables, training
from mltc_course._utils import checkpoints
from mltc_course.model import Classifier

from .. import small_files
from ..small_corpora import TOPICS, WORDS
from .test_losses import batch, each_loss, value_and_gradient

pytestmark = [
    pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU"),
    pytest.mark.filterwarnings("ignore:nothing passes"),
]
each_recipe = pytest.mark.parametrize("name", ["frozen", "roberta_cpu", "roberta_full", "paper"])


@pytest.fixture
def use(monkeypatch):
    return lambda device: monkeypatch.setenv("MLTC_DEVICE", device)


@each_loss
def test_a_loss_and_its_gradient_are_the_cpus(name, parameters, train_labels):
    loss, (logits, targets) = losses.make_loss(name, train_labels, **parameters), batch()
    on_gpu = value_and_gradient(loss, logits.cuda(), targets.cuda())
    assert all(tensor.is_cuda for tensor in on_gpu)
    on_cpu = value_and_gradient(loss, logits, targets)
    torch.testing.assert_close(on_gpu, on_cpu, check_device=False)


@each_recipe
def test_with_no_dropout_training_follows_the_cpu(name, tiny, small_aapd, use, monkeypatch):
    monkeypatch.setenv("MLTC_FLOAT32", "1")
    recipe, curves = tiny(name, epochs=2, dropout=0, head_rate=0.002), {}
    for device in ("cuda", "cpu"):
        use(device)
        model, run = training.train(recipe, small_aapd, progress=False)
        assert model.centre.device.type == device
        curves[device] = [epoch["loss"] for epoch in run.curve]
    np.testing.assert_allclose(curves["cuda"], curves["cpu"], rtol=0.01)


@pytest.mark.parametrize("name", ["frozen", "roberta_cpu"])
def test_the_frozen_layers_give_the_cpus_features(name, tiny, small_aapd, use):
    recipe, values = tiny(name), {}
    for device in ("cuda", "cpu"):
        use(device)
        pretrained = encoders.Pretrained(recipe.encoder)
        values[device] = pretrained.encode(small_aapd.train.texts, recipe, cache=False).values
    torch.testing.assert_close(values["cuda"], values["cpu"], atol=0.02, rtol=0.02)


@each_recipe
def test_a_model_that_never_trained_gives_the_cpus_logits(name, tiny, small_aapd, use, monkeypatch):
    monkeypatch.setenv("MLTC_FLOAT32", "1")
    use("cpu")
    features = encoders.encode(small_aapd.train.texts, tiny(name), progress=False)
    model = Classifier(tiny(name), 3, features)
    on_cpu = training.predict_logits(model, features)
    use("cuda")
    np.testing.assert_allclose(training.predict_logits(model, features), on_cpu, atol=1e-3)


@pytest.fixture
def stopped(tiny, small_aapd, tmp_path, monkeypatch):
    """Stops a run in its second epoch. Returns what trains that run, given a checkpoint's name."""
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN_SAVES", 0)
    bce = losses.make_loss("bce", small_aapd.train.labels)

    def stop(name):
        steps = []

        def loss(logits, targets):
            steps.append(None)
            if len(steps) == 13:
                raise KeyboardInterrupt
            return bce(logits, targets)

        def train(checkpoint):
            recipe, path = tiny(name, epochs=3), tmp_path / checkpoint
            return training.train(recipe, small_aapd, loss, progress=False, checkpoint=path)[1]

        with pytest.raises(KeyboardInterrupt):
            train("stopped.pt")
        return train

    return stop


@each_recipe
def test_a_stopped_run_goes_on_to_the_same_result(name, stopped, use):
    use("cuda")
    train = stopped(name)
    np.testing.assert_equal(train("stopped.pt").arrays, train("unbroken.pt").arrays)


@pytest.mark.parametrize(("first", "then"), [("cuda", "cpu"), ("cpu", "cuda")])
def test_a_stopped_run_goes_on_on_the_other_device(first, then, stopped, use):
    use(first)
    train = stopped("roberta_full")
    use(then)
    assert [epoch["epoch"] for epoch in train("stopped.pt").curve] == [1, 2, 3]


@each_recipe
def test_a_model_from_a_gpu_gives_its_answers_on_a_cpu(name, tiny, use, tmp_path, monkeypatch):
    monkeypatch.setattr("mltc_course.recipes._FEWEST_STEPS", 1)
    monkeypatch.setenv("MLTC_FLOAT32", "1")
    rows = small_files.rows(40, clues=dict(zip(TOPICS, WORDS, strict=True)), filler=["we", "study"])
    table = tables.read(small_files.write(tmp_path / "a.csv", rows))
    use("cuda")
    tagger, _ = own_data.train(table, tiny(name, head_rate=0.01), progress=False)
    tagger.save(tmp_path / "model")
    on_gpu = tagger.probabilities(table.texts)
    use("cpu")
    on_cpu = own_data.load(tmp_path / "model").probabilities(table.texts)
    np.testing.assert_allclose(on_cpu, on_gpu, atol=0.01)
