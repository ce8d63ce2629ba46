"""What basis does pretraining find? Needs the `train` extra."""

import besovicl as bi
from besovicl.networks import build_model, train

basis = bi.BSplineBasis(degree=2)
tasks = bi.TaskFamily(bi.BesovPrior(basis, alpha=1, log_power=0), bi.Uniform())
model = build_model("linear", dim=1, width=8, seed=0)
training = train(model, tasks.prompts(2048, n=64, seed=0), test=tasks.prompts(1024, n=64, seed=1), epochs=10)
print(f"test risk after pretraining: {training.test.risk:.4f}")

for name, features in (("learned", model.feature_map()), ("splines", basis.at(3))):
    spectrum = bi.gram(features, bi.Uniform()).spectrum()
    growth = bi.sup_growth(features).value
    print(f"{name}: N = {features.size}, C1 = {spectrum.lowest:.2g}, C2 = {spectrum.highest:.2g}, sup = {growth:.3g}")
