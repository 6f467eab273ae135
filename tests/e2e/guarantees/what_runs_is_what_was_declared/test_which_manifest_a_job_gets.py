"""A job may lie under another manifest than the working folder does."""

import pytest

JOB = "import os\nprint('from', os.environ['WHOSE'])"
BOTH = "fatwood.toml for the working folder, and jobs/fatwood.toml for "


@pytest.fixture
def project(project):
    project.manifest('[env]\nWHOSE = "the top"')
    project.write("jobs/fatwood.toml", '[env]\nWHOSE = "jobs"')
    for name in ("jobs/job.py", "jobs/daily/job.py", "jobs/target/app.jar", "plain/job.py"):
        project.write(name, JOB)
    return project


@pytest.mark.parametrize(
    "command",
    [
        "submit jobs/job.py",
        "submit --verbose --master local --name=a jobs/daily/job.py plain/job.py",
        "submit file://FOLDER/jobs/job.py",
        "run spark-submit jobs/job.py",
        "run python3 -u jobs/job.py",
        "check jobs/target/app.jar",
    ],
)
def test_where_two_manifests_could_be_meant_both_are_named_with_the_option_that_chooses(project, command):
    errors = project.fatwood(*command.replace("FOLDER", str(project.folder)).split(), status=2).stderr
    assert BOTH in errors and "--manifest jobs/fatwood.toml" in errors


def test_the_option_chooses_and_one_manifest_needs_no_choice(project):
    assert project.fatwood("--manifest", ".", "run", "python3", "jobs/job.py").stdout == "from the top\n"
    assert project.fatwood("--manifest", "jobs", "run", "python3", "jobs/job.py").stdout == "from jobs\n"
    assert project.fatwood("run", "python3", "plain/job.py", "jobs/job.py").stdout == "from the top\n"


def test_where_the_working_folder_has_no_manifest_the_jobs_own_is_used(project):
    (project.folder / "fatwood.toml").unlink()
    result = project.fatwood("submit", "jobs/job.py")
    assert "from jobs" in result.stdout and "using jobs/fatwood.toml" in result.stderr
