"""Which text of a manuscript is read, and the place given to each step and each fault."""

from pathlib import Path

import pytest

from besovicl import InputError, LimitError, check_manuscript
from besovicl.formula import Macros
from besovicl.manuscripts import files
from besovicl.manuscripts.files import read_preamble

TRUE, FALSE = r"\frac{1}{n} \lesssim \frac{1}{\sqrt n}", r"\frac{1}{\sqrt n} \lesssim \frac{1}{n}"


def places(report):
    return [(step.file, step.line, step.verdict) for step in report.steps]


def faults(report):
    return [(problem.file, problem.line, problem.severity) for problem in report.problems]


@pytest.mark.parametrize(
    "template",
    [
        r"\[ STEP \]",
        "$$ STEP $$",
        r"\begin{equation}\label{one} STEP. \end{equation}",
        r"\begin{align*} & STEP, \nonumber \end{align*}",
        r"\begin{alignat}{2} STEP \end{alignat}",
        r"\begin{equation}\begin{split} STEP \end{split}\end{equation}",
        r"\def\be{\begin{equation}} \def\ee{\end{equation}} \be STEP \ee",
        r"\newcommand{\eq}[1]{\begin{align}#1\end{align}} \eq{STEP}",
        r"A cost of 5\% and $a$$b$. \[ STEP \]",
        r"\iffalse hidden \else \[ STEP \] \fi",
    ],
)
def test_displays_are_found(template, referee):
    assert places(referee(template.replace("STEP", FALSE))) == [("paper.tex", 1, "refuted")]


@pytest.mark.parametrize(
    "template",
    [
        r"% \[ STEP \]",
        r"\iffalse \ifx a \fi \[ STEP \] \fi",
        r"\begin{comment} \[ STEP \] \end{comment}",
        r"\begin{verbatim} \[ STEP \] \end{verbatim}",
        r"\verb|\[ STEP \]|",
        r"\newcommand{\unused}{\[ STEP \]}",
        r"\begin{document} \end{document} \[ STEP \]",
        "$STEP$",
    ],
)
def test_what_is_not_displayed_is_ignored(template, referee):
    report = referee(template.replace("STEP", FALSE))
    assert (report.steps, report.problems) == ((), ())


def test_the_line_of_a_step_is_that_of_its_sign(referee):
    lines = [
        r"\begin{align}",
        r"\frac{1}{n}",
        r"% \le 0",
        r"&\le",
        r"\frac{2}{n} \\",
        r"&\lesssim n^{-2}",
        r"\end{align}",
    ]
    assert places(referee("\n".join(lines))) == [("paper.tex", 4, "proved"), ("paper.tex", 6, "refuted")]


def test_inputs_are_followed_in_order(referee):
    parts = {"parts/one.tex": f"\n\\[ {TRUE} \\]\\input{{parts/two.tex}}", "parts/two.tex": rf"\[ {FALSE} \]"}
    report = referee(f"\\include{{parts/one}}\n% \\input{{absent}}\n\\[ {TRUE} \\]", parts)
    assert places(report) == [
        ("parts/one.tex", 2, "proved"),
        ("parts/two.tex", 1, "refuted"),
        ("paper.tex", 3, "proved"),
    ]
    assert not report.problems


def test_a_macro_has_the_meaning_in_force_at_its_use(referee):
    step = r"\[ \frac{1}{n} + \frac{1}{n^2} \lesssim \rate{n} \]"
    text = rf"\usepackage{{own}} {step} \renewcommand{{\rate}}[1]{{#1^{{-2}}}} {step}"
    report = referee(text, {"own.sty": r"\newcommand{\rate}[1]{{1 \over #1}}"})
    assert [step.verdict for step in report.steps] == ["proved", "refuted"]


@pytest.mark.parametrize(
    ("text", "others", "place", "message"),
    [
        ("\n\\input{absent}", {}, ("paper.tex", 2), "absent is missing"),
        (r"\input{part}", {"part.tex": "\n\n\\input{paper}"}, ("part.tex", 3), "circular"),
        ("\\[ a \n \\le \\frac{1}{n \\]", {}, ("paper.tex", 2), "{ is never closed"),
        ("Text.\n\\emph{so}}", {}, ("paper.tex", 2), "} closes nothing"),
        ("\n\\begin{align} a \\le b", {}, ("paper.tex", 2), "never closed"),
    ],
)
def test_a_fault_has_its_place_and_the_rest_is_checked(text, others, place, message, referee):
    report = referee(f"{text}\n\\[ {TRUE} \\]", others)
    assert faults(report) == [(*place, "error")]
    assert message in report.problems[0].detail
    assert report.counts["proved"] == 1


@pytest.mark.parametrize("name", ["../outside", "link", "ABSOLUTE"])
def test_nothing_outside_the_folder_is_read(name, referee, tmp_path):
    outside = tmp_path / "outside.tex"
    outside.write_text(rf"\[ {FALSE} \]")
    Path("link.tex").symlink_to(outside)
    report = referee(rf"\input{{{name.replace('ABSOLUTE', outside.as_posix())}}}")
    assert (report.steps, faults(report)) == ((), [("paper.tex", 1, "warning")])


def test_a_macro_that_never_ends_costs_only_its_display(referee):
    report = referee(f"\\def\\again{{\\again\\again}}\n\\[ \\again \\le 1 \\]\n\\[ {TRUE} \\]")
    assert faults(report) == [("paper.tex", 2, "warning")]
    assert report.counts["proved"] == 1


def test_inputs_nested_too_deeply_are_not_followed(referee):
    report = referee(r"\input{part0}", {f"part{index}.tex": rf"\input{{part{index + 1}}}" for index in range(40)})
    assert "nested more than" in report.problems[0].detail


@pytest.mark.parametrize(("limit", "value"), [("MAX_BYTES", 100), ("MAX_INCLUSIONS", 5)])
def test_a_manuscript_past_a_limit_is_refused(limit, value, referee, monkeypatch):
    monkeypatch.setattr(files, limit, value)
    with pytest.raises(LimitError, match="one at a time"):
        referee(r"\input{part}" * 6, {"part.tex": "Some words of text."})


def test_other_encodings_and_line_ends_keep_their_lines(tmp_path):
    path = tmp_path / "paper.tex"
    path.write_bytes(f"Hölder\r\n\r\n\\[ {FALSE} \\]".encode("latin-1"))
    assert [(step.line, step.verdict) for step in check_manuscript(path).steps] == [(3, "refuted")]


def test_what_is_no_manuscript_is_refused(tmp_path):
    (tmp_path / "paper.pdf").write_bytes(b"%PDF")
    for name in ("absent.tex", "paper.pdf", "."):
        with pytest.raises(InputError, match=r"main \.tex file"):
            check_manuscript(tmp_path / name)


def test_faulty_options_are_refused_though_there_is_no_display(referee):
    with pytest.raises(InputError):
        referee("Only words.", assume="n >")


@pytest.mark.parametrize("definition", [r"\DeclarePairedDelimiter\abs||", r"\newcommand\x n", r"\let\x=n"])
def test_a_definition_without_braces_does_not_swallow_the_next(tmp_path, definition):
    (tmp_path / "macros.tex").write_text("\n".join([r"\def\size{n}", definition, r"\def\size{n^2}"]))
    assert Macros.from_preamble(read_preamble(tmp_path / "macros.tex")).expand(r"\size") == "n^2"
