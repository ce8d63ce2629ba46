import dataclasses

import numpy as np
import pytest

import besovicl as bi
from besovicl.icl import predict

torch = pytest.importorskip("torch")
networks = pytest.importorskip("besovicl.networks")

MODELS = ["linear", "softmax", "full"]


def inputs(prompts, dtype=torch.float32):
    return networks.PromptDataset(prompts, dtype=dtype).tensors[:3]


def random_inputs(dim=3, n=11, batch=5):
    return torch.rand(batch, n, dim).double(), torch.randn(batch, n).double(), torch.rand(batch, dim).double()


@pytest.mark.parametrize("clip", [None, 0.2])
@pytest.mark.parametrize("bound", [None, 50])
@pytest.mark.parametrize(
    "basis", [bi.BSplineBasis(), bi.BSplineBasis(degree=1, dim=2), bi.FourierBasis(), bi.LegendreBasis(dim=2)], ids=repr
)
def test_linear_attention_on_a_true_basis_is_the_numpy_model(basis, bound, clip):
    features = basis.at(2)
    prompts = bi.TaskFamily(bi.BesovPrior(basis, alpha=2, depth=3), bi.Uniform(basis.dim)).prompts(40, n=64)
    matrix = np.random.default_rng(0).normal(size=(features.size,) * 2) / features.size**0.5
    matrix = matrix @ matrix.T if bound else matrix
    model = networks.LinearAttention(features, attention=matrix, clip=clip, attention_bound=bound)
    expected = predict(features, prompts, matrix, clip=clip)
    assert np.abs(model(*inputs(prompts)).detach().numpy() - expected).max() < 1e-5
    assert (np.abs(expected).max() == clip) == (clip is not None)


def test_softmax_attention_is_a_kernel_smoother(prompts):
    features, matrix = bi.FourierBasis().at(1), np.arange(9).reshape(3, 3) / 9
    model = networks.SoftmaxAttention(features, attention=matrix)
    kernel = [
        np.exp(features.design(q) @ matrix @ features.design(x).T)[0]
        for x, q in zip(prompts.x, prompts.query, strict=True)
    ]
    expected = np.average(prompts.y, weights=kernel, axis=1)
    np.testing.assert_allclose(model(*inputs(prompts)).detach(), expected, atol=1e-5)


@pytest.mark.parametrize("name", MODELS)
def test_the_order_of_the_context_is_ignored_but_not_its_pairing(name):
    model, (x, y, query), order = networks.build_model(name, dim=3).double(), random_inputs(), torch.randperm(11)
    torch.testing.assert_close(model(x[:, order], y[:, order], query), model(x, y, query), atol=1e-13, rtol=0)
    assert (model(x, y[:, order], query) - model(x, y, query)).abs().max() > 1e-6


@pytest.mark.parametrize("name", MODELS)
def test_prompts_in_a_batch_do_not_see_each_other(name):
    model, batch = networks.build_model(name, dim=3).double(), random_inputs()
    torch.testing.assert_close(model(*(part[2:3] for part in batch)), model(*batch)[2:3])


@pytest.mark.parametrize("name", MODELS)
def test_a_model_cannot_see_the_label_of_the_query(name, prompts):
    generator = np.random.default_rng(0)
    coins = [generator.choice([-1.0, 1.0], len(prompts)) for _ in range(2)]
    seen, unseen = (dataclasses.replace(prompts, label=coin, target=coin) for coin in coins)
    model, answers = networks.build_model(name), []
    networks.train(model, seen, epochs=3)
    model.register_forward_hook(lambda *call: answers.append(call[2]))
    scores = [networks.evaluate(model, own) for own in (seen, unseen)]
    assert torch.equal(*answers)
    assert scores[0].loss != scores[1].loss
    assert scores[1].loss > 0.9


@pytest.mark.parametrize(("layers", "heads"), [(1, 1), (2, 1), (3, 4)])
def test_the_full_model_equals_a_plain_encoder_that_updates_every_token(layers, heads, plain_layer):
    model, (x, y, query) = networks.FullTransformer(3, width=8, layers=layers, heads=heads).double(), random_inputs()
    context = torch.cat([2 * x - 1, y[..., None]], dim=2)
    tokens = model.embedding(torch.cat([context, torch.cat([2 * query - 1, torch.zeros(5, 1)], dim=1)[:, None]], dim=1))
    for layer in model.layers:
        tokens = plain_layer(layer, tokens, torch.arange(12).expand(12, 12) < 11)
    torch.testing.assert_close(model(x, y, query), tokens[:, -1, -1])


def test_the_full_model_runs_on_the_fused_kernel():
    with torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.FLASH_ATTENTION):
        output = networks.build_model("full", dim=3).double()(*random_inputs())
    assert "Flash" in str(graph_names(output.grad_fn, set()))


def graph_names(node, found):
    if node is not None and node not in found:
        found.add(node)
        for parent, _ in node.next_functions:
            graph_names(parent, found)
    return found


def test_the_bounds_hold_under_a_users_own_optimiser(prompts):
    model = networks.LinearAttention(networks.ReluFeatures(1, width=6), attention_bound=0.5, feature_bound=0.3)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.3)
    for _ in range(8):
        for x, y, query, label, _ in torch.utils.data.DataLoader(networks.PromptDataset(prompts), batch_size=32):
            optimizer.zero_grad()
            (model(x, y, query) - label).square().mean().backward()
            optimizer.step()
    matrix = model.attention_matrix()
    values = np.linalg.eigvalsh(matrix)
    assert np.array_equal(matrix, matrix.T)
    assert values[0] > -1e-12
    assert 0.45 < values[-1] <= 0.5  # the data want a larger matrix, so the bound is met
    assert bi.sup_growth(model.feature_map()).value == pytest.approx(0.09)


def test_the_feature_bound_leaves_short_features_alone_and_has_a_gradient_at_zero():
    model = networks.LinearAttention(torch.nn.Identity(), dim=2, feature_bound=1)
    points = torch.tensor([[0.0, 0.0], [0.3, 0.4], [3.0, 4.0]], requires_grad=True)
    torch.testing.assert_close(model.features(points), torch.tensor([[0, 0], [0.3, 0.4], [0.6, 0.8]]))
    model.features(points).sum().backward()
    assert points.grad.isfinite().all()


def test_a_trained_feature_map_works_with_gram_growth_and_exact_risk(tasks):
    model = networks.LinearAttention(networks.ReluFeatures(1, size=4))
    networks.train(model, tasks.prompts(512, n=32), epochs=10)
    features, matrix = model.feature_map(), model.attention_matrix()
    values = model.features(torch.linspace(0, 1, 20001)[:, None]).detach().double().numpy()
    by_grid = np.trapezoid(values[:, :, None] * values[:, None], dx=1 / 20000, axis=0)
    np.testing.assert_allclose(bi.gram(features, bi.Uniform()).to_dense(), by_grid, atol=1e-5)
    assert bi.sup_growth(features).value == pytest.approx((values**2).sum(axis=1).max(), rel=1e-3)
    score = networks.evaluate(model, tasks.prompts(20000, n=32, seed=1))
    exact = bi.exact_risk(features, tasks, n=32, attention=matrix).value
    assert abs(exact - score.risk) < 4 * score.standard_error < 0.1 * exact

    before = features.design([0.3]), matrix.copy()
    networks.train(model, tasks.prompts(64, n=32), epochs=1)
    assert np.array_equal(features.design([0.3]), before[0])
    assert np.array_equal(matrix, before[1])
    assert not np.array_equal(model.feature_map().design([0.3]), before[0])


def test_a_dead_feature_shows_in_the_gram_matrix():
    network = networks.ReluFeatures(1, size=3)
    assert bi.gram(networks.LinearAttention(network).feature_map(), bi.Uniform()).spectrum().lowest > 0
    with torch.no_grad():
        network.layers[-1].weight[1] = network.layers[-1].bias[1] = 0
    assert bi.gram(networks.LinearAttention(network).feature_map(), bi.Uniform()).spectrum().lowest == 0


def test_building_a_model_is_seeded_and_leaves_the_global_generator_alone():
    state = torch.get_rng_state()
    first, same, other = (networks.build_model("full", seed=seed).embedding.weight for seed in (1, 1, 2))
    assert torch.equal(first, same)
    assert not torch.equal(first, other)
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize(
    "shapes",
    [((4, 5, 2), (4, 5, 1), (4, 2)), ((4, 5, 2), (4, 5), (1, 2)), ((4, 0, 2), (4, 0), (4, 2)), ((5, 2), (5,), (2,))],
)
def test_wrong_shapes_are_refused_and_never_broadcast(name, shapes):
    with pytest.raises(bi.InputError, match="shape"):
        networks.build_model(name, dim=2)(*map(torch.rand, shapes))


TWO = bi.BSplineBasis(degree=1).at(0)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: networks.build_model("lstm"), "linear, softmax, full"),
        (lambda: networks.build_model("linear", width=0), "width"),
        (lambda: networks.build_model("linear", width=60000), "GiB"),
        (lambda: networks.build_model("full", width=60000), "GiB"),
        (lambda: networks.FullTransformer(1, width=10, heads=4), "multiple of heads"),
        (lambda: networks.LinearAttention(bi.BSplineBasis()), "FeatureMap"),
        (lambda: networks.LinearAttention(torch.nn.Linear(2, 3)), "Give dim="),
        (lambda: networks.LinearAttention(torch.nn.Linear(2, 3), dim=5), "dim=5"),
        (lambda: networks.LinearAttention(TWO, dim=2), "dim=2"),
        (lambda: networks.LinearAttention(torch.nn.Flatten(), dim=2), "must map"),
        (lambda: networks.LinearAttention(TWO, clip=-1), "clip"),
        (lambda: networks.LinearAttention(TWO, attention=np.eye(3)), "2 by 2"),
        (lambda: networks.LinearAttention(TWO, attention=np.eye(2) * 2, attention_bound=1), "eigenvalues"),
        (lambda: networks.LinearAttention(TWO, attention=-np.eye(2), attention_bound=1), "eigenvalues"),
        (lambda: networks.LinearAttention(TWO, attention=[[1, 1], [0, 1]], attention_bound=5), "symmetric"),
    ],
)
def test_bad_models_are_refused(build, message):
    with pytest.raises(bi.InputError, match=message):
        build()
