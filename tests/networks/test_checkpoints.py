import dataclasses
import errno
import os
import subprocess
import sys

import pytest

import besovicl as bi

torch = pytest.importorskip("torch")
networks = pytest.importorskip("besovicl.networks")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.pt"


@pytest.fixture
def saved(path, prompts):
    networks.train(networks.build_model("linear"), prompts, epochs=2, checkpoint=path)
    return path


@pytest.mark.parametrize("name", ["linear", "softmax", "full"])
def test_an_interrupted_run_resumes_to_the_numbers_of_an_undisturbed_one(name, path, prompts, interrupt):
    options = {"test": prompts, "epochs": 4, "batch_size": 32}
    undisturbed = networks.train(networks.build_model(name), prompts, **options)
    with pytest.raises(KeyboardInterrupt):
        networks.train(interrupt(networks.build_model(name), 7), prompts, checkpoint=path, **options)
    for done in (2, 4):
        resumed = networks.train(networks.build_model(name, seed=9), prompts, checkpoint=path, **options)
        assert resumed == dataclasses.replace(undisturbed, resumed=done)


KILLED_WHILE_SAVING = """
import os, signal, sys, torch, besovicl as bi
from besovicl.networks import build_model, train
prompts = bi.Prompts(*(part.numpy() for part in torch.load("prompts.pt")))
sync = os.fsync
def sync_or_die(file):
    if os.path.exists("run.pt") and len(torch.load("run.pt")["history"]) == 2 and os.path.isfile(file):
        os.ftruncate(file, 100)
        os.kill(os.getpid(), signal.SIGKILL)
    sync(file)
os.fsync = sync_or_die
train(build_model("linear"), prompts, epochs=5, checkpoint="run.pt")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_checkpoint_survives_a_kill_in_the_middle_of_the_next_one(path, prompts):
    torch.save(networks.PromptDataset(prompts).tensors, path.with_name("prompts.pt"))
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    assert (
        subprocess.run([sys.executable, "-c", KILLED_WHILE_SAVING], cwd=path.parent, env=environment).returncode == -9
    )
    resumed = networks.train(networks.build_model("linear"), prompts, epochs=5, checkpoint=path)
    assert resumed.resumed == 2
    assert resumed.train_loss == pytest.approx(
        networks.train(networks.build_model("linear"), prompts, epochs=5).train_loss, rel=1e-4
    )


def test_a_full_disk_keeps_the_last_checkpoint(path, prompts, interrupt, monkeypatch):
    with pytest.raises(KeyboardInterrupt):
        networks.train(interrupt(networks.build_model("linear"), 2), prompts, checkpoint=path)
    before = path.read_bytes()

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        networks.train(networks.build_model("linear"), prompts, checkpoint=path)
    assert path.read_bytes() == before


def test_it_loads_with_weights_only(saved):
    content = torch.load(saved, weights_only=True)
    assert (content["format"], content["format_version"]) == ("besovicl-checkpoint", 1)
    networks.build_model("linear").load_state_dict(content["model"])


def test_a_diverged_run_does_not_overwrite_its_last_finite_weights(path, prompts):
    model, steps = networks.build_model("linear"), iter(range(100))
    model.weight.register_hook(lambda gradient: gradient * (torch.nan if next(steps) == 3 else 1))
    with pytest.raises(networks.DivergenceError, match="epoch 2"):
        networks.train(model, prompts, checkpoint=path)
    networks.load_weights(model, path)
    assert all(weight.isfinite().all() for weight in model.parameters())


@pytest.mark.parametrize(
    "change", [{"epochs": 3}, {"seed": 1}, {"batch_size": 8}, {"learning_rate": 0.1}, {"schedule": "constant"}]
)
def test_other_options_never_reuse_or_replace_a_checkpoint(change, saved, prompts):
    before = saved.read_bytes()
    with pytest.raises(bi.InputError, match=f"differs in its.*{next(iter(change)).replace('_', ' ')}"):
        networks.train(networks.build_model("linear"), prompts, checkpoint=saved, **{"epochs": 2} | change)
    assert saved.read_bytes() == before


def test_other_prompts_or_another_model_are_noticed(saved, prompts):
    relabelled = dataclasses.replace(prompts, label=prompts.label[::-1].copy())
    with pytest.raises(bi.InputError, match="differs in its prompts"):
        networks.train(networks.build_model("linear"), relabelled, epochs=2, checkpoint=saved)
    for model in (networks.build_model("softmax"), networks.LinearAttention(networks.ReluFeatures(1), clip=1)):
        with pytest.raises(bi.InputError, match="another model"):
            networks.load_weights(model, saved)


class Payload:
    def __init__(self, folder):
        self.folder = str(folder)

    def __reduce__(self):
        return os.mkdir, (self.folder,)


def test_damaged_foreign_and_newer_files_are_refused(saved, tmp_path):
    good, content, model = saved.read_bytes(), torch.load(saved), networks.build_model("linear")
    inside = good.index(content["model"]["weight"].numpy().tobytes())
    for data in (b"", b"text", good[: len(good) // 2], good[:inside] + b"1234" + good[inside + 4 :]):
        saved.write_bytes(data)
        with pytest.raises(bi.InputError, match="damaged"):
            networks.load_weights(model, saved)
    for value, message in [
        (model.state_dict(), "not a besovicl checkpoint"),
        (content | {"history": Payload(tmp_path / "ran")}, "not a besovicl checkpoint"),
        (content | {"format_version": 2}, "Upgrade"),
    ]:
        torch.save(value, saved)
        with pytest.raises(bi.InputError, match=message):
            networks.load_weights(model, saved)
    assert not (tmp_path / "ran").exists()
