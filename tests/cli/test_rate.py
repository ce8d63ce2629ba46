import json

import pytest

from besovicl.plots.phase_diagram import plot_phase_diagram
from besovicl.plots.style import new_figure
from besovicl.rates import optimize_rate

BOUND = ("rate", "N^(-2*alpha/d) + N*log(N)/n + N^2*log(N)/T", "--tune", "N", "--grow", "n,T")


def test_the_rate_and_threshold_are_printed_whole(run_command):
    status, out, _ = run_command(*BOUND)
    assert status == 0
    assert "(log(n)/n)^(2*alpha/(2*alpha + d)) + (log(T)/T)^(alpha/(alpha + d))\n" in out
    assert "T = n^(2*(alpha + d)/(2*alpha + d))/log(n)^(d/(2*alpha + d))\n" in out
    assert "tuned N; growing n, T; positive constant alpha, d\n" in out
    assert "optimal for this bound" in out and "minimax" not in out


def test_json_at_a_size_along_a_path(run_command):
    status, out, _ = run_command(*BOUND, "--at", "alpha=1,d=1", "--along", "T=n^2", "--at", "n=1e6", "--json")
    report = json.loads(out)
    assert (status, report["format"], report["verified"]) == (0, "besovicl.rate", True)
    assert report["rate"] == "log(n)**(2/3)/n**(2/3)"
    assert 50 < report["numerical"]["choice"]["N"] < 100


def test_latex(run_command):
    _, out, _ = run_command("rate", "h^4 + 1/(n*h)", "--tune", "h", "--latex")
    assert r"\[ h = n^{- \frac{1}{5}} \]" in out


@pytest.mark.parametrize(
    ("bound", "claim", "expected"),
    [
        ("N^(-2) + N/n", "n^(-2/3)", (0, "optimal")),
        ("N^(-2) + N/n", "n^(-1/2)", (0, "loose")),
        ("N^(-2) + N/n", "1/n", (1, "does-not-follow")),
        ("exp(-N^2) + exp(N)/n", "n^(-1/2)", (3, "inconclusive")),
    ],
)
def test_verdicts_set_the_exit_status(run_command, bound, claim, expected):
    arguments = ("rate", bound, "--tune", "N", "--claim", claim)
    status, out, _ = run_command(*arguments, "--json")
    assert (status, json.loads(out)["verdict"]) == expected
    assert expected[1] in run_command(*arguments)[1]


def test_a_bound_alone_says_that_nothing_is_tuned(run_command):
    status, out, _ = run_command("rate", "1/N + N/n")
    assert status == 0 and "--tune" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--at", "alpha"), "NAME=VALUE"),
        (("--at", "beta=1"), "does not appear"),
        (("--at", "d=1", "--at", "d=2"), "two values"),
        (("--choice", "N=n"), "--claim"),
        (("--plot", "phases.png"), "needs numbers for alpha, d"),
    ],
)
def test_bad_input(run_command, arguments, message):
    status, out, err = run_command(*BOUND, *arguments)
    assert (status, out) == (2, "") and message in err


def test_phase_diagram(run_command, tmp_path):
    assert run_command(*BOUND, "--at", "alpha=1,d=1", "--plot", tmp_path / "phases.png")[0] == 0
    assert (tmp_path / "phases.png").read_bytes().startswith(b"\x89PNG")
    with new_figure() as (_, (ax,)):
        plot_phase_diagram(ax, optimize_rate(BOUND[1], tune="N", grow="n,T", at={"alpha": 1, "d": 1}))
    assert list(ax.lines[0].get_xydata().flat) == pytest.approx([0, 0, 4 / 3, -2 / 3])
    assert list(ax.lines[1].get_ydata()) == pytest.approx([-2 / 3, -2 / 3])


def test_phase_diagram_of_a_shrinking_variable():
    with new_figure() as (_, (ax,)):
        plot_phase_diagram(ax, optimize_rate("h^2 + 1/(n*h) + epsilon^2/h^2", tune="h", shrink="epsilon"))
    assert list(ax.lines[1].get_xydata().flat) == pytest.approx([0, 0, 2 / 3, -2 / 3])


def test_the_table_is_the_str_of_the_result(run_command):
    assert run_command("rate", "1/N + N/n", "--tune", "N")[1] == f"{optimize_rate('1/N + N/n', tune='N')}\n"


def test_a_pasted_chain_with_its_preamble(run_command, tmp_path):
    (tmp_path / "macros.tex").write_text(r"\newcommand{\Neff}{\mathcal{N}}")
    options = ("--tune", "h", "--preamble", tmp_path / "macros.tex", "--define", r"\mathcal N(h) = 1/h")
    chain = r"R \le \sigma_{\max} h + \frac{\Neff(h)}{n} \lesssim n^{-1/2}"
    assert run_command("rate", chain, *options, "--choice", r"h^\star \asymp n^{-1/2}")[0] == 0
    assert run_command("rate", chain, *options, "--choice", r"h \sim n^{-1/3}")[0] == 1
    assert r"\sigma_{\max}" in run_command("rate", chain, *options, "--latex")[1]


def test_exact_and_solve_for(run_command):
    claim = ("rate", "1/h + h*n", "--tune", "h", "--claim", "sqrt(n)")
    assert (run_command(*claim)[0], run_command(*claim, "--exact")[0]) == (0, 1)
    inverted = ("rate", "1/(h*T) + h", "--tune", "h", "--solve-for", "T", "--target", "delta")
    assert json.loads(run_command(*inverted, "--json")[1])["rate"] == "delta**(-2)"
    assert [run_command(*inverted, "--claim", size)[0] for size in ("delta^(-2)", "1/delta")] == [0, 1]


def test_a_certificate_is_saved_and_verified(run_command, tmp_path):
    path = tmp_path / "rate.json"
    assert run_command("rate", "N^(-2) + N/n", "--tune", "N", "--certificate", path)[0] == 0
    status, out, _ = run_command("verify", path)
    assert status == 0 and "small checker" in out
    path.write_text(json.dumps(json.loads(path.read_text()) | {"rate": "1/n"}))
    assert run_command("verify", path)[0] == 1
    assert run_command("verify", tmp_path / "missing.json")[0] == 2


def test_a_failed_witness_exits_as_inconclusive(run_command, monkeypatch):
    monkeypatch.setattr("besovicl.rates.Certificate.verify", lambda self: False)
    assert run_command("rate", "1/N + N/n", "--tune", "N")[:2] == (3, "")


@pytest.mark.parametrize(
    "definition",
    [
        r"\newcommand{\bias}[1]{#1^2}",
        r"\newrobustcmd{\bias}[1]{#1^2}",
        r"\DeclareDocumentCommand{\bias}{m}{#1^2}",
        r"\DeclarePairedDelimiterX{\bias}[1]{(}{)}{#1^2}",
    ],
)
def test_a_preamble_brings_the_macros_of_the_files_that_it_inputs(run_command, tmp_path, definition):
    (tmp_path / "paper.tex").write_text(r"\input{macros} % \def\bias{h^4}")
    (tmp_path / "macros.tex").write_text(definition)
    bound = r"\bias{h} + \frac{1}{nh}"
    status, out, _ = run_command("rate", bound, "--tune", "h", "--preamble", tmp_path / "paper.tex")
    assert (status, "n^(-2/3)" in out) == (0, True)
