import numpy as np
import pytest

import besovicl as bi

torch = pytest.importorskip("torch")
networks = pytest.importorskip("besovicl.networks")

SHAPES = [(1, 2, 4), (2, 1, 0), (1, 3, 7), (0, 2, 3), (9, 1, 8)]


@pytest.mark.parametrize(("window", "layers", "position"), SHAPES)
def test_exactly_the_tokens_within_reach_matter(window, layers, position):
    features = networks.WindowFeatures(9, token_dim=2, window=window, layers=layers, position=position).double()
    points = torch.rand(4, 9, 2).double()
    for token in range(9):
        changed = points.clone()
        changed[:, token] = torch.rand(4, 2)
        unchanged = torch.equal(features(changed.flatten(1)), features(points.flatten(1)))
        assert unchanged == (abs(token - position) > window * layers)


@pytest.mark.parametrize(("window", "layers", "position"), SHAPES)
def test_it_equals_banded_attention_on_the_whole_sequence(window, layers, position, plain_layer):
    features = networks.WindowFeatures(9, token_dim=2, window=window, layers=layers, position=position).double()
    points, places = torch.rand(4, 9, 2).double(), torch.arange(9)
    states = features.embedding(2 * points - 1) + features.encoding
    for layer in features.layers:
        states = plain_layer(layer, states, (places[:, None] - places).abs() <= window)
    torch.testing.assert_close(features(points.flatten(1)), features.readout(states[:, position]))


def test_it_tells_left_from_right():
    features, points = networks.WindowFeatures(3), torch.rand(8, 3)
    assert (features(points) - features(points.flip(1))).abs().max() > 1e-4


def test_it_learns_piecewise_smooth_tasks():
    basis = bi.PiecewiseBasis(bi.SequenceBasis([1, 2, 4]))
    tasks = bi.TaskFamily(bi.SequencePrior(basis, depth=3), bi.Uniform(3))
    model = networks.LinearAttention(networks.WindowFeatures(3, width=16, size=4, layers=1))
    test = tasks.prompts(2000, n=48, seed=1)
    training = networks.train(model, tasks.prompts(2048, n=48), epochs=10, batch_size=32)
    assert np.isfinite(training.train_loss)
    assert networks.evaluate(model, test).risk < 0.8 * np.mean((test.y.mean(axis=1) - test.target) ** 2)
    assert bi.gram(model.feature_map(), bi.Uniform(3)).shape == (4, 4)


@pytest.mark.parametrize("options", [{"position": 5}, {"window": -1}, {"heads": 3}, {"token_dim": 20}, {"layers": 0}])
def test_bad_options_are_refused(options):
    with pytest.raises(bi.InputError):
        networks.WindowFeatures(5, **options)


def test_points_of_another_length_are_refused():
    with pytest.raises(bi.InputError, match="length 4"):
        networks.WindowFeatures(4)(torch.rand(2, 8))
