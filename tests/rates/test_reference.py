"""Eighteen model-written bounds whose optima were confirmed by numerical minimisation."""

import pytest
import sympy

from besovicl.formula import parse_bound
from besovicl.rates import check_claim, format_rate, optimize_rate
from tests.rates import oracle
from tests.rates.checks import REFERENCE, options, same

each_case = pytest.mark.parametrize("case", REFERENCE, ids=lambda case: case["id"])


def exponents(rate, point):
    """The powers of n and log n that fit the rate at two huge sizes, given that of log log n."""
    parameters = {name: value for name, value in point.items() if isinstance(value, str)}
    log_rate = oracle.compiled(oracle.at_numbers(rate, parameters))
    path = {name: oracle.compiled(parse_bound(text)) for name, text in point.get("path", {}).items()}
    values = []
    for size in (1e4, 1e10):
        logs = {"n": size} | {name: tie({"n": size}) for name, tie in path.items()}
        rest = log_rate(logs) - float(sympy.Rational(point["n_exponent"])) * size
        values.append(rest - float(point.get("loglog_exponent", 0)) * float(sympy.log(sympy.log(size))))
    return (values[1] - values[0]) / float(sympy.log(1e6))


@each_case
@pytest.mark.parametrize("form", ["bound", "latex"])
def test_rate_with_symbolic_parameters(case, form):
    result = optimize_rate(case[form], **options(case))
    assert result.certificate.verify()
    for point in case["points"]:
        assert exponents(result.rate, point) == pytest.approx(float(sympy.Rational(point["log_exponent"])), abs=1e-4)


@each_case
def test_the_reference_rate_and_tuning_are_judged_optimal(case):
    result = check_claim(case["bound"], claim=case["optimal_rate"], choice=case["optimal_choice"], **options(case))
    assert result.verdict == "optimal"


@pytest.mark.parametrize(("name", "keep"), [("sgd-step", "D,G"), ("explore-first", "K"), ("etc-gap", "Delta")])
def test_kept_constants(name, keep):
    case = next(case for case in REFERENCE if case["id"] == name)
    result = optimize_rate(case["bound"], keep=keep, **options(case))
    assert same(result.rate, case["optimal_rate"])
    # Inside a logarithm the tuning may hold a kept constant that the reference leaves out.
    for variable, text in case["optimal_choice"].items():
        leading = result.choice[variable].replace(sympy.log, lambda x: sympy.log(x.as_independent(*result.grow)[1]))
        assert same(leading, text)


@each_case
def test_printed_rates_read_back(case):
    for part in optimize_rate(case["bound"], **options(case)).cases:
        assert all(same(formula, format_rate(formula)) for formula in (part.rate, *part.choice.values()))
