"""Running `init` as a user does who answers its questions with the commands that it prints."""

import re
import shlex
from pathlib import Path


def commands(ran):
    return [shlex.split(line)[1:] for line in re.findall(r"^   (reportgen init .*)$", ran.err, re.M)]


def every_ending(cli, *arguments):
    """The config at the end of each line of answers. Each command must work, or ask something else."""
    Path("report.yaml").unlink(missing_ok=True)
    ran = cli(*arguments)
    if ran.code == 0:
        return [Path("report.yaml").read_text()]
    assert ran.code == 2
    assert commands(ran), ran.err
    assert not Path("report.yaml").exists()
    return [text for command in commands(ran) for text in every_ending(cli, *command)]


def answered(cli, *answers, path="data"):
    """The results once each question has had the command that ends with the next of these answers."""
    ran = cli("init", path)
    for answer in answers:
        assert ran.code == 2, f"it did not ask for {answer}: {ran.err}"
        (command,) = [own for own in commands(ran) if shlex.join(own).endswith(answer)]
        ran = cli(*command)
    assert ran.code == 0, ran.err
    return cli("run", "report.yaml", "--out", "out", "--format", "json").results, ran.err
