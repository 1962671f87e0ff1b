from types import SimpleNamespace

import pytest
from workflow.project import Project, tiny_study


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """The tiny study, after one real run."""
    project, config = Project(tmp_path_factory.mktemp("project")), tiny_study()
    output = project.run(config, "--cores", "2")
    results = project.folder / "results/tiny"
    return SimpleNamespace(project=project, config=config, output=output, results=results)
