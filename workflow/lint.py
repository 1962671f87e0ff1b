"""`snakemake --lint` on each config that is named, without the checks that we decline."""

import re
import subprocess
import sys

DECLINED = {
    "Specify a conda environment or container for each rule": (
        "Every job runs in the environment that lexmap is installed in, with its plug-ins, and "
        "constraints.txt pins that. COMET and fairseq, which cannot share it, have their own."
    ),
    "Shell command directly uses variable (PYTHON|SCRIPTS) ": (
        "They say where lexmap is installed, which is no setting of a job."
    ),
}


def findings(config: str) -> list[str]:
    command = [sys.executable, "-m", "snakemake", "--lint", "--configfile", config]
    said = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ).stdout
    blocks = re.findall(r"(?m)^Lints for (.*):\n((?: .*\n)+)", said)
    if not blocks:  # The declined checks always have something to say.
        return [f"{config}: snakemake --lint did not run:\n{said}"]
    return [
        f"{config}: {where}: {title}"
        for where, body in blocks
        for title in re.findall(r"(?m)^    \* (.*)", body)
        if not any(re.match(pattern, title) for pattern in DECLINED)
    ]


sys.exit("\n".join(line for config in sys.argv[1:] for line in findings(config)) or None)
