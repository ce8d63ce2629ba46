import copy
import json

import pytest

from besovicl import InputError, optimize_rate, sample_complexity
from besovicl.checker.certificates.document import read_document
from besovicl.checker.certificates.proof import prove
from besovicl.checker.certificates.signs import UnprovedError
from besovicl.rates import save_certificate, verify_certificate

# Written by hand, so that it also pins version 1 of the format.
CERTIFICATE = {
    "format": "besovicl.certificate",
    "format_version": 1,
    "bound": "N^(-2*s) + N*log(N)/n",
    "rate": "(log(n)/n)^(2*s/(2*s + 1))",
    "tune": ["N"],
    "grow": ["n"],
    "shrink": [],
    "assume": [],
    "subject_to": ["N <= n"],
    "keep": [],
    "cases": [
        {
            "condition": [[]],
            "rate": "(log(n)/n)^(2*s/(2*s + 1))",
            "choice": {"N": "(n/log(n))^(1/(2*s + 1))"},
            "weights": [
                {
                    "bound": "(log(n)/n)^(2*s/(2*s + 1))",
                    "terms": {"N^(-2*s)": "1/(2*s + 1)", "N*log(N)/n": "2*s/(2*s + 1)"},
                    "constraints": {},
                }
            ],
        }
    ],
}
LOOSE = "n^(-2*s/(2*s + 1))*log(n)"


def changed(content=CERTIFICATE, top=None, case=None, weights=None):
    content = copy.deepcopy(content)
    content["cases"][0]["weights"][0] |= weights or {}
    content["cases"][0] |= case or {}
    if case and "rate" in case:
        content["rate"] = case["rate"]
    return content | (top or {})


def verified(tmp_path, content):
    path = tmp_path / "certificate.json"
    path.write_text(json.dumps(content))
    return verify_certificate(path)


def saved(tmp_path, result):
    save_certificate(result, tmp_path / "saved.json")
    return json.loads((tmp_path / "saved.json").read_text())


def test_the_small_checker_needs_no_engine(tmp_path, monkeypatch):
    monkeypatch.delattr("besovicl.rates.saved.solve")
    found = verified(tmp_path, CERTIFICATE)
    assert found and [check.name for check in found.checks] == ["small checker", "numerical witness"]


FORGERIES = {
    "bound": changed(top={"bound": "N^(-2*s) + N/n"}),
    "larger bound": changed(top={"bound": "N^(-2*s) + N*log(N)/n + 1/sqrt(n)"}),
    "constraint": changed(top={"subject_to": ["N <= n^(1/9)"]}),
    "constraint on a logarithm": changed(top={"subject_to": ["log(N) <= log(n)/9"]}),
    "rate too small": changed(case={"rate": "n^(-2*s/(2*s + 1))"}),
    "rate too large": changed(case={"rate": LOOSE}),
    "rate and mean too large": changed(case={"rate": LOOSE}, weights={"bound": LOOSE}),
    "tuning": changed(case={"choice": {"N": "n^(1/(2*s + 1))"}}),
    "tuning that is a maximum": changed(case={"choice": {"N": "max((n/log(n))^(1/(2*s + 1)), n^(1/2))"}}),
    "no weights": changed(case={"weights": []}),
    "weights that do not cancel": changed(weights={"terms": {"N^(-2*s)": "1/2", "N*log(N)/n": "1/2"}}),
    "weights that are no mean": changed(
        case={"rate": "1"}, weights={"bound": "1", "terms": {"N^(-2*s)": "0", "N*log(N)/n": "0"}}
    ),
    "a negative weight": changed(
        top={"bound": "1/N + N/n + 1/n", "subject_to": []},
        case={"rate": "1", "choice": {"N": "1"}},
        weights={"bound": "1", "terms": {"1/N": "1", "N/n": "1", "1/n": "-1"}},
    ),
    "a term that is not there": changed(case={"rate": "1"}, weights={"bound": "1", "terms": {"1": "1"}}),
    "an empty case": changed(top={"assume": ["s > 2", "s < 1"]}),
}


@pytest.mark.parametrize("name", FORGERIES)
def test_the_small_checker_alone_rejects_a_forgery(tmp_path, name):
    document = read_document(json.dumps(FORGERIES[name]).encode())
    (case,) = document.cases
    with pytest.raises(UnprovedError):
        prove(document.question(), document.answer(case), document.means(case))
    assert not verified(tmp_path, FORGERIES[name])


@pytest.mark.parametrize(
    "fields",
    [
        {"rate": "n^(-100)"},
        {"cases": []},
        {"cases": [], "rate": ""},
        {"tune": []},
        {"tune": ["N", "N"]},
        {"grow": [], "shrink": ["n"]},
        {"bound": 3},
        {"bound": "__import__('os')"},
        {"verified": True},
    ],
)
def test_a_damaged_field_is_false(tmp_path, fields):
    assert not verified(tmp_path, changed(top=fields))


@pytest.mark.parametrize(
    ("compute", "checker"),
    [
        (lambda: optimize_rate("h^(4*s) + 1/(n^2*h^d) + 1/n", tune="h"), "small checker"),
        (lambda: optimize_rate("N^(-2) + N*log(N)/n + N^2/T", tune="N", grow="n,T"), "small checker"),
        (lambda: optimize_rate(r"\frac{\|x_0-x^*\|^2}{h n} + h\log(1/h)", tune="h"), "small checker"),
        (lambda: sample_complexity("h^2 + 1/(n*h)", tune="h"), "small checker"),
        (lambda: optimize_rate("exp(-c*N) + N/n", tune="N"), "full proof"),
        (lambda: optimize_rate("1/N + d*N/n", tune="N", keep="d"), "full proof"),
    ],
)
def test_what_is_saved_verifies_and_says_what_ran(tmp_path, compute, checker):
    found = verified(tmp_path, saved(tmp_path, compute()))
    assert found.valid and [check.name for check in found.checks] == [checker, "numerical witness"]


def test_the_replayed_proof_judges_the_files_own_words(tmp_path):
    content = saved(tmp_path, optimize_rate("exp(-N) + N/n", tune="N"))
    assert verified(tmp_path, changed(content, case={"choice": {"N": "5*log(n)"}}))
    assert not verified(tmp_path, changed(content, case={"choice": {"N": "log(n)/2"}}))
    assert not verified(tmp_path, changed(content, case={"rate": "1/n"}))
    assert not verified(tmp_path, changed(content, weights={"terms": {"N/n": "1/2"}}))


def test_a_proof_under_an_impossible_assumption_is_false(tmp_path):
    content = saved(tmp_path, optimize_rate("1/N + N/n", tune="N"))
    forged = changed(content, {"assume": ["n <= 1"]}, {"rate": "n^(-100)"}, {"bound": "n^(-100)"})
    assert not verified(tmp_path, forged)


def test_a_certificate_must_state_what_its_constraints_require(tmp_path):
    content = saved(tmp_path, optimize_rate("1/N + N/n", tune="N", grow="n,T", subject_to="T <= N <= sqrt(n)"))
    assert verified(tmp_path, content) and not verified(tmp_path, content | {"assume": []})


def test_a_certificate_is_for_the_bound_that_it_shows(tmp_path):
    content = saved(tmp_path, optimize_rate("(1 - h)^n", tune="h", subject_to="h <= 1/2"))
    assert verified(tmp_path, content) and not verified(tmp_path, content | {"bound": "(1 - h)^n"})
    content = saved(tmp_path, optimize_rate("log(b)/N + N/n", tune="N", assume="b >= 1"))
    assert "log(b) > 0, unless an assumption makes it negative" in verified(tmp_path, content).given


@pytest.mark.parametrize(
    "text", ["", "[1]", '{"format": "besovicl.rate"}', json.dumps(CERTIFICATE | {"format_version": 3})]
)
def test_another_file_is_bad_input_and_not_a_verdict(tmp_path, text):
    (tmp_path / "other.json").write_text(text)
    with pytest.raises(InputError):
        verify_certificate(tmp_path / "other.json")


@pytest.mark.parametrize("ending", [" for N <= 2", ", N <= 2", " <= 1/n"])
def test_a_remark_on_the_bound_is_not_passed_over(tmp_path, ending):
    found = verified(tmp_path, changed(top={"bound": CERTIFICATE["bound"] + ending}))
    assert not found and "no relation or remark" in found.checks[-1].detail


@pytest.mark.parametrize(("sign", "is_valid"), [("<", False), ("<=", True)])
def test_strict_constraints_must_leave_a_tuning(tmp_path, sign, is_valid):
    best = CERTIFICATE["cases"][0]["choice"]["N"]
    assert verified(tmp_path, changed(top={"subject_to": [f"N {sign} {best}", f"N >= {best}"]})).valid == is_valid


def test_a_sum_in_a_constraint_must_leave_a_tuning(tmp_path):
    best = CERTIFICATE["cases"][0]["choice"]["N"]
    assert not verified(tmp_path, changed(top={"subject_to": [f"N + 1 <= {best}", f"N >= {best}"]}))


@pytest.mark.parametrize(("assume", "is_valid"), [("b < 1/2", False), ("b > 2", True)])
def test_an_assumption_may_make_a_logarithm_negative(tmp_path, assume, is_valid):
    content = saved(tmp_path, optimize_rate("log(b)*h^2 + 1/(n*h)", tune="h"))
    assert verified(tmp_path, content | {"assume": [assume]}).valid == is_valid


def test_the_floor_of_a_logarithm_is_stated(tmp_path):
    assert any("at least 1" in line for line in verified(tmp_path, CERTIFICATE).given)


def test_the_symbols_taken_to_be_positive_are_stated(tmp_path):
    assert "N, n, s > 0" in verified(tmp_path, changed(top={"assume": ["s > -1"]})).given


def test_a_logarithm_that_only_the_tuning_has_is_stated_to_be_positive(tmp_path):
    content = saved(tmp_path, optimize_rate("h^2 + a/(n*h)", tune="h"))
    content["cases"][0]["choice"]["h"] = "log(a)*n^(-1/3)"
    assert "log(a) > 0, unless an assumption makes it negative" in verified(tmp_path, content).given


def test_a_tuning_with_regimes_is_read_back(tmp_path):
    content = saved(tmp_path, optimize_rate("exp(-N/tau) + N/n", tune="N", grow="n,tau"))
    assert verified(tmp_path, content)
    content["cases"][0]["choice"]["N"] = content["cases"][0]["choice"]["N"].replace("min", "max")
    assert not verified(tmp_path, content)


def test_a_certificate_says_that_a_part_was_replaced_by_its_upper_bound(tmp_path):
    save_certificate(optimize_rate("h^2 + B/(n*h)", tune="h", define="B <= sqrt(n)"), tmp_path / "rate.json")
    assert verify_certificate(tmp_path / "rate.json").caveats == ("upper_bound_only",)


def test_a_format_version_of_true_is_not_1(tmp_path):
    path = tmp_path / "rate.json"
    save_certificate(optimize_rate("h + 1/(n*h)", tune="h"), path)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": True}))
    assert not verify_certificate(path)


def test_a_field_that_is_given_twice_is_false(tmp_path):
    path = tmp_path / "twice.json"
    path.write_text('{"rate": "1/n", ' + json.dumps(CERTIFICATE)[1:])
    assert not verify_certificate(path)
