import json

QUICK = ("first-variance", "fano-constant")


def test_json_is_all_that_standard_output_holds(run_command, tmp_path):
    folder = tmp_path / "new" / "report"
    status, out, error = run_command("audit", *QUICK, "--json", "--out", folder)
    content = json.loads(out)
    assert (status, content["format"], content["format_version"]) == (0, "besovicl.audit", 1)
    assert [claim["verdict"] for claim in content["claims"]] == ["needs-correction", "confirmed"]
    assert all(claim[key] for claim in content["claims"] for key in ("id", "where", "printed", "derived", "code"))
    assert json.loads((folder / "audit.json").read_text()) == content
    assert sorted(file.name for file in folder.iterdir()) == ["audit.html", "audit.json", "audit.tex"]
    assert "audit.html" in error


def test_a_named_claim_is_shown_with_code_that_runs(run_command):
    status, out, _ = run_command("audit", "first-variance")
    assert status == 0
    assert "needs-correction" in out
    namespace = {}
    exec(out[out.index("import ") :], namespace)
    assert namespace["result"] == {"j = 1": None, "k = 0": None}


def test_the_same_audit_gives_the_same_files(run_command, tmp_path):
    for name in "ab":
        run_command("audit", "relu-splines", "--out", tmp_path / name)
    for file in (tmp_path / "a").iterdir():
        assert file.read_bytes() == (tmp_path / "b" / file.name).read_bytes()


def test_an_unknown_claim_is_bad_input(run_command):
    status, out, error = run_command("audit", "lemma-z")
    assert (status, out) == (2, "")
    assert "refinement" in error


def test_a_file_in_place_of_the_folder_is_refused_before_any_work(run_command, tmp_path):
    file = tmp_path / "notes"
    file.write_text("mine")
    for command in ("audit", "check"):
        for place in (file, file / "inside"):
            status, out, error = run_command(command, "--out", place)
            assert (status, out) == (2, "")
            assert "is a file" in error
    assert file.read_text() == "mine"
