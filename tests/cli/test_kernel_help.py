"""The help of `--kernel` agrees with the parser of kernel specs."""

import re

from tests.support.commands import run_command


def test_kernel_help_lists_every_kernel_that_parser_accepts():
    error = run_command("forecast - --label y --kernel unknown", "y\n1\n").stderr
    forms = re.search(r"the kernels are (.*), and their", error)[1].split(", ")
    option_help = run_command("forecast --help").stdout.partition("--kernel SPEC")[2]
    listed_forms = "".join(option_help.partition("or a")[0].split()).split(",")
    assert set(forms) <= set(listed_forms), "add it to the help of --kernel in cli/options.py"
