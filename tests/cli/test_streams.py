"""The exit status says what happened, wherever the output goes."""

import os
import subprocess
import sys

import pytest

import besovicl.cli

RATE = ["rate", "N^(-2*α) + N/n", "--tune", "N"]


def run(arguments, stdout, **environment):
    command = [sys.executable, "-m", "besovicl", *arguments]
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, env=os.environ | environment, check=False)


@pytest.mark.parametrize("arguments", [RATE, ["--version"], ["--help"]])
def test_a_closed_pipe_is_not_a_verdict(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    done = run(arguments, writing)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_is_not_a_verdict():
    with open("/dev/full", "w") as full:
        done = run(["--version"], full)
    assert done.returncode == 2
    assert b"No space" in done.stderr


def test_a_narrow_encoding_gets_the_report():
    done = run(["check", "--max-level", "4"], subprocess.PIPE, PYTHONIOENCODING="cp1252")
    assert done.returncode == 0
    assert "lambda_min" in done.stdout.decode("cp1252")


@pytest.mark.parametrize(("error", "wanted"), [(SystemExit(1), 70), (EOFError(), 70), (KeyboardInterrupt(), 130)])
def test_only_a_verdict_gives_status_1(run_command, monkeypatch, error, wanted):
    def stop(*_, **__):
        raise error

    monkeypatch.setattr(besovicl.cli, "print", stop, raising=False)
    assert run_command("--version")[0] == wanted


@pytest.mark.parametrize(
    ("options", "warning"),
    [
        (["--claim", "1/n^2", "--claim=1/n"], "warning: --claim was given 2 times, and only the last is used.\n"),
        (["--claim", "1/n", "--assume", "a>1", "--assume", "a<2", "--latex", "--latex"], ""),
    ],
)
def test_a_value_that_is_passed_over_gets_a_warning(options, warning, capsys):
    assert besovicl.cli.main(["rate", "a/n", *options]) == 0
    assert capsys.readouterr().err == warning
