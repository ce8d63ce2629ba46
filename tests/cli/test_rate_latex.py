"""The LaTeX is pasted into papers, so it must state every condition that the answer needs."""

import shlex

import pytest


@pytest.mark.parametrize(
    ("call", "stated"),
    [
        ("'1/n + 5*delta <= epsilon' --solve-for n --shrink delta", "reaches a constant multiple"),
        ("'exp(-l*(t - m) + l^2/2)' --tune l --exact", "The tuning is allowed where"),
        ("'D/(e*T) + e*G <= 2*sqrt(D*G/T)' --tune e --grow T --exact --subject-to 'e <= 1/L'", r"Let $e \leq \frac"),
        ("'h + 1/(n*h)' --tune h --exact --subject-to 'h <= 1/100' --at n=100", "h = 0.01, bound 1.01"),
        ("'1/n + 1/T' --grow n,T --assume 'n <~ T' --claim 1/n", r"Let $n \lesssim T$."),
        ("'1/N + N/n' --tune N --subject-to 'N <~ log(n)'", r"$N \lesssim \log n$"),
        ("'h + 1/(n*h) <= epsilon' --solve-for n --tune h --claim 'n >~ 1/epsilon'", "order of $n$ that reaches"),
        ("'log(n)/n <= epsilon' --solve-for n --claim 'Omega(1/epsilon)'", "claimed necessary size"),
        ("1/n --claim 'Omega(1/n^2)'", "claimed lower bound"),
        ("1/n --claim 'Theta(1/n)'", "claimed upper and lower bound"),
        ("'1/n + 1/n^2' --claim '(1 + o(1))/n'", "up to a factor 1 + o(1)"),
        ("'5*h + 1/(n*h) <= epsilon' --solve-for n --tune h", r"a constant multiple of $\epsilon$"),
        ("'h^4 + 1/(n*h)' --tune h --exact", r"5 \cdot 2^"),
        ("'exp(-n^400)'", "numerical witness incomplete"),
        ("'a/n + b/n' --assume 'b >= 0'", "positive constant a; nonnegative constant b"),
    ],
)
def test_a_condition_is_stated(run_command, call, stated):
    assert stated in run_command("rate", *shlex.split(call), "--latex")[1]


def test_an_upper_bound_is_not_called_optimal(run_command):
    out = run_command("rate", "(1 - h)^n", "--tune", "h", "--subject-to", "h <= 1/2", "--latex")[1]
    assert "may be smaller" in out and "is optimal" not in out


def test_a_remark_of_the_user_stays_text(run_command):
    out = run_command("rate", r"R \le \frac{1}{n} + n^{-2} \lesssim 1/n", "--latex")[1]
    remarks = out[out.index(r"\begin{itemize}") :]
    assert r"n\textasciicircum{}" in remarks and "^" not in remarks
