# This study runs the workflow of the installed lexmap.

from lexmap.study.folder import project_root


include: project_root() / "Snakefile"


workflow.default_target = "all"  # An included file cannot set it.

# Your own rules go below.
