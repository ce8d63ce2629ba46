import pytest

import besovicl as bi


@pytest.fixture(scope="session")
def tasks():
    return bi.TaskFamily(bi.BesovPrior(bi.BSplineBasis(), alpha=1, log_power=0), bi.Uniform())


@pytest.fixture(scope="session")
def prompts(tasks):
    return tasks.prompts(96, n=16, seed=0)


@pytest.fixture(autouse=True)
def seeded_torch():
    torch = pytest.importorskip("torch")
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        yield


@pytest.fixture
def interrupt():
    """interrupt(model, steps) makes the model raise KeyboardInterrupt after so many training steps."""

    def install(model, steps):
        left = iter(range(steps))

        def count(module, _):
            if module.training and next(left, None) is None:
                raise KeyboardInterrupt

        model.register_forward_pre_hook(count)
        return model

    return install


@pytest.fixture
def plain_layer():
    """An encoder layer written out head by head, on all tokens, with a mask."""
    torch = pytest.importorskip("torch")

    def apply(layer, tokens, allowed):
        keys, values = layer.key_value(tokens).chunk(2, dim=2)
        heads = zip(*(part.chunk(layer.heads, dim=2) for part in (layer.query(tokens), keys, values)), strict=True)
        mixed = [(q @ k.mT / q.shape[2] ** 0.5).masked_fill(~allowed, -torch.inf).softmax(2) @ v for q, k, v in heads]
        tokens = tokens + torch.cat(mixed, dim=2)
        return tokens + layer.feedforward(tokens)

    return apply
