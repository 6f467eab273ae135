"""The README, the guides and the examples' pages, followed as they are written. support/manual.py has the rules."""

import functools
import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from support.manual import FENCE, MASTER, MAVEN_REPOSITORY, PAGES, Cell, Command, File, needs_service, steps_of
from support.maven import Repository, compiled, jar_of
from support.notebook import Notebook
from support.project import FATWOOD, SPARK_DEFAULTS
from support.tools import BUILD, REPOSITORY, spark_home

QUICK_PAGES = ["docs/guides/explain.md", "docs/guides/stores.md"]

# It compiles fatwood; test_packaging.py does that once.
INSTALLS_FATWOOD = re.compile(r"pip install (\.|'?\.\[|'?fatwood)")

# A barrier stage runs all of its tasks at once, so every executor takes part.
JOB = """
from pyspark import SparkContext

def work(numbers):
    {}
    return numbers

sc = SparkContext()
assert sc.parallelize(range(9), sc.defaultParallelism).barrier().mapPartitions(work).sum() == 36
"""

MAIN_CLASS = """
package com.example;
public class NAME {
    public static void main(String[] arguments) {
        new org.apache.spark.api.java.JavaSparkContext().parallelize(java.util.Arrays.asList(1, 2)).count();
        System.exit(0);
    }
}"""


class Reader:
    """Has a shell in a project's folder, with fatwood and Spark on its PATH."""

    def __init__(self, project, repository, request):
        self.project, self.repository, self._request = project, repository, request
        project.variables["PATH"] = f"{FATWOOD.parent}:{spark_home()}/bin:{project.variables['PATH']}"
        project.variables["PWD"] = str(project.folder)
        self.has_job("pass")

    @functools.cached_property
    def cluster(self):
        cluster = self._request.getfixturevalue("cluster")
        settings = [word for word in cluster.options() if "=" in word]
        (self.project.spark_conf / "spark-defaults.conf").write_text(SPARK_DEFAULTS + "\n".join(settings))
        return cluster

    @functools.cached_property
    def notebook(self):
        notebook = Notebook(self.project)
        self._request.addfinalizer(notebook.__exit__)
        notebook.install_pyspark()
        return notebook

    def has_job(self, statement):
        self.project.write("job.py", JOB.format(statement))

    def has_jar(self, path, main_class):
        sources = {f"com/example/{main_class}.java": MAIN_CLASS.replace("NAME", main_class)}
        folder = self.project.folder.parent / main_class
        self.project.write(path, "").write_bytes(jar_of(compiled(folder, sources, spark_home())))

    def has_cold_cache(self):
        """Only downloads are kept."""
        cache = self.project.folder.parent / "cache"
        cache.mkdir()
        for name in ["conda-v1", "pypi-v1"]:
            (BUILD / "test-cache" / name).mkdir(parents=True, exist_ok=True)
            (cache / name).symlink_to(BUILD / "test-cache" / name)
        self.project.variables.update(FATWOOD_CACHE=str(cache), FATWOOD_STORE=str(cache.parent / "store"))

    def localised(self, text):
        return MASTER.sub(lambda _: self.cluster.master, text).replace(MAVEN_REPOSITORY, self.repository.url)

    def type(self, command):
        """Variables and the working folder last from one command to the next."""
        state = self.project.folder.parent / "variables"
        script = f"trap 'env -0 > {state}' EXIT\nset -a -e -o pipefail\n{self.localised(command.text)}"
        variables = self.project.variables
        result = subprocess.run(
            ["bash", "-c", script],
            cwd=variables["PWD"],
            env=variables,
            input="",
            capture_output=True,
            text=True,
            timeout=1200,
        )
        self.project.variables = dict(entry.split("=", 1) for entry in state.read_text().split("\0") if entry)
        output = (result.stdout + result.stderr).replace(self.repository.url, MAVEN_REPOSITORY)
        transcript = f"$ {command.text}\n{output[-6000:]}"
        # A command may fail where the page shows that, or where its whole purpose is to report findings.
        shows_error = any(line.startswith("error") for line in command.shown)
        reports_error = re.search(r"fatwood (check|doctor|explain)", command.text) and "error[" in result.stdout
        assert result.returncode == (1 if shows_error or reports_error else 0), transcript
        assert command.lines_missing_from(output) == [], transcript

    def follow(self, markdown):
        is_manifest_local = True
        for step in steps_of(markdown):
            if isinstance(step, File):
                self.project.write(step.name, self.localised(step.text))
                if step.name == "fatwood.toml":
                    is_manifest_local = not needs_service(step.text)
            elif not is_manifest_local or needs_service(step.text) or INSTALLS_FATWOOD.search(step.text):
                continue
            elif isinstance(step, Cell):
                self.notebook.run(self.localised(step.text))
            else:
                self.type(step)


@pytest.fixture
def reader(project, tmp_path, request):
    with Repository(tmp_path / "repository") as repository:
        yield Reader(project, repository, request)


# What each page takes its reader to have already, besides job.py.


def before_readme(reader):
    reader.has_job("import numpy, PIL")
    reader.has_cold_cache()
    reader.cluster.clear_stores()


def before_archive(reader):
    reader.has_job("import numpy, PIL")


def before_check(reader):
    reader.has_jar("target/etl.jar", "Etl")


def before_existing_projects(reader):
    reader.project.write("requirements.txt", "idna==3.7\n")
    reader.project.write("cluster-init.sh", "#!/bin/bash\npip install six\nmkdir -p scratch\n")
    reader.project.write("spark-defaults.conf", "spark.executor.memory 2g\n")
    reader.has_jar("libs/udfs.jar", "Udfs")


def before_explain(reader):
    shutil.copy(
        REPOSITORY / "tests/logs/captured/setup-ivy-untrusted-certificate.log", reader.project.folder / "driver.log"
    )
    reader.type(Command("gzip < driver.log > stderr.gz"))
    reader.project.write("job.py", "import absent_module\n")


def before_emr(reader):
    """The logs that the vendor's client would have copied."""
    mount = {"format": 1, "script": "mount", "state": "failed", "exit_status": 42, "seconds": 0.1}
    mount.update(application="", host="", executor="", position=1, earlier=False, output="")
    began, ended = "fatwood: began at 1769860804 as {}\n", "fatwood: ended with status {} after 20 s\n"
    report = f"fatwood: script {json.dumps({**mount, 'started': 1769860824_000000})}\n"
    controller = "2026-01-31T12:00:00 start\nended with exit code 0\ntotal process run time: 4 seconds\n"
    for node, name, text in [
        ("i-07", "1/controller", controller),
        ("i-07", "2/stdout", began.format("driver") + ended.format(0)),
        ("i-05", "2/stdout", began.format("executor") + report + ended.format(1)),
    ]:
        reader.project.write(f"logs/j-2AXXXXXX/node/{node}/bootstrap-actions/{name}", text)


before_databricks = before_dataproc = before_emr


def before_init_scripts(reader):
    before_emr(reader)
    reader.project.copy_example("init-scripts")
    reader.type(Command("fatwood submit --master spark://master:7077 job.py"))


def before_jvm_libraries(reader):
    reader.has_jar("app.jar", "Main")
    reader.repository.publish("com.example:app:1.0", "com.example:models:1.0")
    reader.repository.publish("com.example:models:1.0", "com.example:protobuf:0.9")
    reader.repository.publish("com.example:protobuf:0.9", jar=False)


def before_migrating(reader):
    reader.has_job(
        "import numpy, os, PIL, subprocess; subprocess.run(['jq', '-n', '1'], check=True); os.environ['MODE']"
    )


def before_notebooks(reader):
    reader.project.manifest('[python]\npackages = ["six"]')


def before_publishing(reader):
    reader.project.manifest('[python]\npackages = ["six"]')
    reader.has_job("import os, six; assert six.__file__.startswith(os.environ['FATWOOD_PREFIX'])")


def before_running_jobs(reader):
    reader.project.manifest('[python]\npackages = ["pytest"]')
    reader.project.write(
        "test_job.py", "import runpy\ndef test_job():\n    runpy.run_path('job.py', run_name='__main__')\n"
    )


def before_stores(reader):
    variables = reader.project.variables
    variables.update({f"FATWOOD_{kind}": str(reader.project.folder.parent / kind) for kind in ["CACHE", "STORE"]})
    reader.project.manifest('[files]\n"share/job.py" = "job.py"')
    reader.project.fatwood("run", "true")


def before_system_packages(reader):
    """The other distribution is this one again."""
    line = "deb [trusted=yes] $(REPO_URI) $(RELEASE) $(COMPONENT)"
    reader.type(Command(f"apt-get indextargets --no-release-info --format '{line}' | sort -u > jammy.list"))


def text_of(page):
    return (REPOSITORY / page).read_text()


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, marks=[] if page in QUICK_PAGES else [pytest.mark.heavy])
        for page in PAGES
        if re.search(r"^ *(```(sh|python)$|\$ |fatwood )", text_of(page), re.MULTILINE)
    ],
)
def test_commands_run_and_print_what_the_page_shows(page, reader):
    if page.startswith("examples/"):
        reader.project.copy_example(Path(page).parent.name)
    elif prepare := globals().get("before_" + Path(page).stem.lower().replace("-", "_")):
        prepare(reader)
    reader.follow(text_of(page))


@pytest.mark.parametrize(
    ("markdown", "complaint"),
    [
        ("```sh\nfatwood target lst\n```", "there is no command"),
        ("```console\n$ fatwood target list\nnot-a-runtime 1.0\n```", "not-a-runtime"),
        ("```console\n$ fatwood target list\nerror: it fails\n```", "assert 0 == 1"),
        ("```sh\ncat > a <<END\nword\nEND\nB=$(cat \\\n  a)\ntest $B != word\n```", r"\$ test"),
    ],
)
def test_a_stale_page_fails(reader, markdown, complaint):
    with pytest.raises(AssertionError, match=complaint):
        reader.follow(markdown)


@pytest.mark.parametrize(
    ("command", "is_remote"),
    [
        ("aws s3 sync dist bucket", True),
        ("yarn logs -applicationId 1 | fatwood explain", True),
        ("fatwood --profile prod deploy databricks --cluster 1", True),
        ("fatwood submit --master yarn job.py", True),
        ("ADDRESS=$(fatwood publish hdfs:///apps)", True),
        ("fatwood submit --master spark://master:7077 --deploy-mode client job.py", False),
        ("fatwood export databricks -o dist", False),
        ("fatwood export emr -o dist --uri s3://bucket", False),
    ],
)
def test_commands_that_need_a_service_are_told_apart(command, is_remote):
    assert needs_service(command) == is_remote


@functools.cache
def help_of(*command):
    return subprocess.run([FATWOOD, *command, "--help"], check=True, capture_output=True, text=True).stdout


def assert_known(line):
    """Of a line that is not run: the command and its options exist."""
    words = shlex.split(line.replace("\\\n", " "), comments=True)[1:]
    options = []
    while words and words[0].startswith("-"):
        options.append(words.pop(0))
        if f"{options[-1]} VALUE" in help_of():
            words = words[1:]
    words = [word for word in words if word != "..."]
    names = re.findall(r"^  (\S+(?: [a-z]+)?) +[A-Z]", help_of().split("Commands:")[1], re.MULTILINE)
    command = words[:2] if " ".join(words[:2]) in names else words[:1]
    usage = help_of(*command)
    if command != ["run"] and "spark-submit's o" not in usage:
        options += [word for word in words if re.match(r"--?\w", word)]
    for option in options:
        assert re.search(rf"[ ,]{option.split('=')[0]}[ ,\n]", usage), f"{option} in `{line}`"


@pytest.mark.parametrize("page", PAGES)
def test_every_manifest_is_valid_and_every_command_and_option_exists(page, project):
    lines = re.findall(r"`(fatwood [^`]+)`", FENCE.sub("", text_of(page)))
    for step in steps_of(text_of(page)):
        if isinstance(step, Command):
            lines += re.findall(r"(?:^|[ (])(fatwood (?:\\\n|'.*?'|[^|)>;&\n])+)", step.text)
        elif isinstance(step, File) and step.name == "fatwood.toml":
            project.manifest(step.text)
            project.fatwood("target", "show")
    for line in lines:
        assert_known(line)


def test_links_lead_to_a_file_and_a_heading():
    for page in {*PAGES, *(path.relative_to(REPOSITORY) for path in REPOSITORY.glob("docs/**/*.md"))}:
        for path, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]+))?\)", FENCE.sub("", text_of(page))):
            target = (REPOSITORY / page).parent / (path or Path(page).name)
            assert target.exists(), f"{page} links to {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
                assert anchor in anchors, f"{page} links to {path}#{anchor}"
