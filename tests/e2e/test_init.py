"""`fatwood init`, and what it makes of the files that people arrive with."""

import json
import textwrap

import pytest
import tomllib

from support.tools import spark_home

REQUIREMENTS = """\
# Pinned for production
--index-url https://alice:hunter2@packages.example/simple --pre
-r common/base.txt
-c constraints.txt
Pillow >= 10, <12  # images
pywin32==306 ; sys_platform == "win32"
six==1.16.0 \\
    --hash=sha256:aaaa \\
    --hash=sha256:bbbb
-e git+https://code.example/tool.git@v1#egg=tool&subdirectory=py
pyspark==3.4.1
"""

ENVIRONMENT = """\
name: etl
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.10
  - numpy >=1.26  # comment
  - python-dateutil
  - pip:
      - requests[socks]==2.32.3
variables:
  PRICE: $5
  HF_TOKEN: hunter2
"""

EXPLICIT = """\
# platform: linux-aarch64
@EXPLICIT
https://channels.example/conda-forge/linux-aarch64/python-3.11.9-h1_0_cpython.conda#abc
https://channels.example/t/hunter2-hunter2-hunter2/ours/noarch/my-lib-1.2-py_0.tar.bz2
"""

PYPROJECT = """\
[project]
name = "etl"
requires-python = ">=3.12"
optional-dependencies = { gpu = ["cupy"] }
[build-system]
requires = ["hatchling"]
"""

CLUSTER = json.dumps(
    {
        "settings": {
            "job_clusters": [
                {
                    "new_cluster": {
                        "spark_version": "16.4.x-scala2.13",
                        "num_workers": 2,
                        "spark_conf": {"spark.speculation": True, "spark.hadoop.fs.s3a.secret.key": "hunter2"},
                        "spark_env_vars": {"KEY": "{{secrets/a/b}}", "PATH": "/opt:$PATH", "PYSPARK_PYTHON": "/x"},
                        "init_scripts": [{"volumes": {"destination": "/Volumes/a/init.sh"}}],
                    }
                }
            ],
            "tasks": [
                {
                    "libraries": [
                        {"pypi": {"package": "six==1.16.0"}},
                        {"maven": {"coordinates": "g:a:1", "repo": "https://jars.example", "exclusions": ["x:y"]}},
                        {"jar": "dbfs:/udfs.jar"},
                        {"cran": {"package": "ggplot2"}},
                    ]
                }
            ],
        }
    },
    indent=1,
)

SPARK_DEFAULTS = """\
# Ours
spark.jars.packages  g:a:1, g:b:2
spark.executor.memory=4g
spark.executorEnv.MODE: prod
spark.pyspark.python ./environment/bin/python
spark.archives hdfs:///packed.tar.gz#environment, data.zip
"""

SCRIPT = """\
#!/bin/bash
set -euo pipefail
sudo apt-get update -qq
sudo DEBIAN_FRONTEND=noninteractive apt-get install -y libtiff-dev \\
  ffmpeg
/databricks/python/bin/pip install --upgrade 'pillow>=10' && conda install -y -c conda-forge gdal=3.9
export CUDA_HOME=/usr/local/cuda
export PATH="$CUDA_HOME/bin:$PATH"
export PATH=/opt/bin:$PATH
VERSION=2
export MODEL=m$VERSION
if [ "$DB_IS_DRIVER" = TRUE ]; then
  pip install jupyter
fi
pip install /tmp/fetched.whl
"""

SAMPLES = {
    "requirements.txt": REQUIREMENTS,
    "environment.yml": ENVIRONMENT,
    "spec-file.txt": EXPLICIT,
    "pyproject.toml": PYPROJECT,
    "job.json": CLUSTER,
    "spark-defaults.conf": SPARK_DEFAULTS,
    "setup.sh": SCRIPT,
}


@pytest.fixture
def imported(project):
    """Imports a sample; returns the manifest and the notes."""
    project.write("common/base.txt", "numpy\n./lib[fast]\n-r ../requirements.txt\n")
    project.write("constraints.txt", "urllib3<2\n")

    def run(name, content=None):
        (project.folder / name).write_bytes((content or SAMPLES[name]).encode())
        notes = project.json("init", "--from", name)["notes"]
        project.fatwood("target", "show")
        text = (project.folder / "fatwood.toml").read_text()
        assert all(note in text for note in notes)
        assert "hunter2" not in text
        return tomllib.loads(text), "\n".join(notes)

    return run


def test_init_names_the_spark_that_it_finds_and_never_overwrites(project):
    project.variables["SPARK_HOME"] = str(spark_home("3.3.1"))
    project.fatwood("init")
    text = (project.folder / "fatwood.toml").read_text()
    assert tomllib.loads(text) == {"target": {"runtime": "spark-3.3.1"}, "python": {"version": "3.10", "packages": []}}
    assert "never overwritten" in project.fatwood("init", "--runtime", "emr-7.5", status=2).stderr
    assert (project.folder / "fatwood.toml").read_text() == text


def test_requirements(imported):
    manifest, notes = imported("requirements.txt")
    assert manifest["target"] == {"runtime": "spark-3.4.1"}
    assert manifest["python"] == {
        "version": "3.11",
        "packages": [
            "numpy",
            "./common/lib[fast]",
            "Pillow >= 10, <12",
            'pywin32==306 ; sys_platform == "win32"',
            "six==1.16.0",
            "tool @ git+https://code.example/tool.git@v1#subdirectory=py",
        ],
        "constraints": ["urllib3<2"],
        "index": [{"name": "index1", "url": "https://packages.example/simple", "default": True}],
    }
    for said in ["UV_INDEX_INDEX1_PASSWORD", "requirements.txt:2: `--pre`", "requirements.txt:7: this file's hashes"]:
        assert said in notes


def test_variable_in_an_address_is_kept_and_a_comment_may_be_in_any_encoding(project):
    private = "ours @ git+https://ci:${TOKEN}@code.example/ours.git"
    (project.folder / "requirements.txt").write_bytes(f"six  # café au lait\n{private}\n".encode("latin-1"))
    assert project.json("init", "--from", "requirements.txt")["notes"] == []
    assert tomllib.loads((project.folder / "fatwood.toml").read_text())["python"]["packages"] == ["six", private]


def test_pip_freeze_of_a_conda_environment_gives_names_and_not_its_builders_folders(imported):
    frozen = "numpy @ file:///croot/numpy_and_numpy_base_1708638617955/work/dist/numpy-1.26.4-py3-none-any.whl\n"
    frozen += "six @ file:///home/conda/feedstock_root/build_artifacts/six_1620240208055/work\nours @ file:///work\n"
    manifest, notes = imported("requirements.txt", frozen)
    assert manifest["python"]["packages"] == ["numpy", "six", "ours @ file:///work"]
    assert "requirements.txt:2: six came from conda" in notes


def test_imported_pins_and_constraints_are_what_gets_locked(project):
    project.write("requirements.txt", "-c constraints.txt\npython-dateutil==2.9.0.post0\n")
    project.write("constraints.txt", "six==1.16.0\nidna==3.7\n")
    project.write("environment.yml", "dependencies:\n- python=3.11\n- libzlib=1.3\n")
    project.fatwood("init", "--from", "requirements.txt", "--from", "environment.yml")
    locked = project.fatwood("lock").stdout
    assert "+ pypi:six 1.16.0" in locked
    assert "+ conda:libzlib 1.3" in locked
    assert "idna" not in locked


def test_conda_environment(imported):
    manifest, notes = imported("environment.yml")
    assert manifest["python"] == {"version": "3.10", "packages": ["requests[socks]==2.32.3"]}
    assert manifest["conda"] == {"packages": ["numpy >=1.26", "python-dateutil"]}
    assert manifest["env"] == {"PRICE": "$$5"}
    assert manifest["secrets"] == {"HF_TOKEN": {"env": "HF_TOKEN"}}
    assert "'name' was left out" in notes


def test_conda_explicit_list(imported):
    manifest, notes = imported("spec-file.txt")
    assert manifest["target"]["arch"] == "aarch64"
    assert manifest["python"]["version"] == "3.11.9"
    assert manifest["conda"] == {
        "channels": ["conda-forge", "https://channels.example/ours"],
        "packages": ["my-lib==1.2=py_0"],
    }
    assert "credentials" in notes


def test_pyproject(imported):
    manifest, notes = imported("pyproject.toml")
    assert manifest["python"] == {"version": "3.12", "project": ".", "packages": []}
    assert "extras (gpu)" in notes


@pytest.mark.parametrize(("limit", "version"), [("^3.12", "3.12"), ("^3.9", "3.11"), ("~3.9", "3.9")])
def test_poetrys_limit_on_python_is_met(imported, limit, version):
    pyproject = f'[tool.poetry.dependencies]\npython = "{limit}"\n[build-system]\nrequires = ["poetry-core"]\n'
    assert imported("pyproject.toml", pyproject)[0]["python"]["version"] == version


def test_databricks_job(imported):
    manifest, notes = imported("job.json")
    assert manifest == {
        "target": {"runtime": "databricks-16.4", "scala": "2.13"},
        "python": {"version": "3.12", "packages": ["six==1.16.0"]},
        "maven": {"packages": ["g:a:1"], "repositories": ["https://jars.example"], "exclude": ["x:y"]},
        "env": {"PATH": "/opt:${PATH:-}"},
        "secrets": {"KEY": {"env": "KEY"}},
        "spark": {"spark.speculation": "true"},
    }
    for left_out in ["num_workers", "s3a.secret.key", "PYSPARK_PYTHON", "/Volumes/a/init.sh", "udfs.jar", "ggplot2"]:
        assert left_out in notes


def test_spark_defaults(imported):
    manifest, notes = imported("spark-defaults.conf")
    assert "python" not in manifest
    assert manifest["maven"] == {"packages": ["g:a:1", "g:b:2"]}
    assert manifest["env"] == {"MODE": "prod"}
    assert manifest["spark"] == {"spark.executor.memory": "4g", "spark.archives": "data.zip"}
    assert "packed.tar.gz#environment was left out" in notes
    assert "spark.pyspark.python was left out" in notes


def test_script_becomes_entries_and_the_rest_is_kept(project, imported):
    project.write("init/setup.sh", "mine")
    manifest, notes = imported("setup.sh")
    assert manifest["apt"] == {"packages": ["libtiff-dev", "ffmpeg"]}
    assert manifest["python"]["packages"] == ["pillow>=10", "pip"]
    assert manifest["conda"] == {"packages": ["gdal=3.9"]}
    assert manifest["env"] == {"CUDA_HOME": "/usr/local/cuda", "PATH": "/opt/bin:${CUDA_HOME:-}/bin:${PATH:-}"}
    assert manifest["init"] == [{"name": "setup-2", "script": "init/setup-2.sh"}]
    assert (project.folder / "init/setup.sh").read_text() == "mine"
    assert (project.folder / "init/setup-2.sh").read_text() == textwrap.dedent("""\
        #!/bin/bash
        set -euo pipefail
        VERSION=2
        export MODEL=m$VERSION
        if [ "$DB_IS_DRIVER" = TRUE ]; then
          pip install jupyter
        fi
        pip install /tmp/fetched.whl
        """)
    assert "setup.sh:11: this export stays in the script" in notes


def test_script_of_plain_lines_leaves_no_script(imported):
    manifest, _ = imported("setup.sh", "#!/bin/sh\nset -e\n# Tools\npython3 -m pip install six\n")
    assert "init" not in manifest
    assert manifest["python"]["packages"] == ["six"]


def test_script_keeps_conda_installs_of_files(imported):
    script = "conda install -y ./a.conda\nconda install b-1-0.tar.bz2\nconda install 'conda-forge::c >=1' d\n"
    assert imported("setup.sh", script)[0]["conda"] == {"packages": ["conda-forge::c >=1", "d"]}


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("requirements.txt", "\n", "requirements.txt: it is empty"),
        ("setup.sh", "pip install\u00a0six\n", "setup.sh:1: this line has a no-break space"),
        ("setup.sh", "[ $DRIVER ] || exit 0\npip install six\n", "setup.sh:1: the script may end here"),
        ("setup.sh", 'echo "$DB_IS_DRIVER"\n', "setup.sh:1: only that platform tells a node's role"),
        ("setup.sh", "pip install six==1.16\npip install Six==1.17\n", "setup.sh:2: six is pinned to 1.16 too"),
        ("setup.sh", "export JAVA_HOME=/opt/java\n", "does not choose the Spark or Java"),
        ("pyproject.toml", '[project]\nname = "a"\ndynamic = ["dependencies"]\n', "dynamic, and were not read"),
        ("spark-defaults.conf", 'spark.executorEnv.MODE "prod"\n', "are part of the value"),
    ],
)
def test_a_likely_slip_is_noted(imported, name, content, said):
    assert said in imported(name, content)[1]


def test_script_keeps_the_indexes_of_its_packages(imported):
    script = "export PIP_INDEX_URL=https://me:hunter2@a.example\npip install ours\npip install -i https://b.example b\n"
    manifest, _ = imported("setup.sh", script)
    assert "env" not in manifest
    assert manifest["python"]["index"] == [
        {"name": "index1", "url": "https://a.example", "default": True},
        {"name": "index2", "url": "https://b.example"},
    ]


def test_serverless_dependencies_in_remote_storage_are_noted(imported):
    dependencies = ["six", "-r /Workspace/r.txt", "/Volumes/a/b.whl"]
    manifest, notes = imported("job.json", json.dumps({"environments": [{"spec": {"dependencies": dependencies}}]}))
    assert manifest["python"]["packages"] == ["six"]
    assert notes.count("is not on this machine") == 2


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
@pytest.mark.parametrize("name", SAMPLES)
def test_other_line_ends_give_the_same_manifest(project, imported, name, line_end):
    clean = imported(name)
    for written in [project.folder / "fatwood.toml", *project.folder.glob("init/*")]:
        written.unlink()
    assert imported(name, "\ufeff" + (SAMPLES[name] + "\n\n").replace("\n", line_end)) == clean


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("requirements.txt", "six\nnumpy 1.26\n", "requirements.txt:2: 'numpy 1.26' is not a requirement"),
        ("requirements.txt", "-r gone.txt\n", "requirements.txt:1: the included file 'gone.txt' is not there"),
        ("environment.yml", "dependencies:\n  - a\n b: [\n", "environment.yml:3: not valid YAML"),
        ("spark-defaults.conf", "spark.a 1\nspark.b C:\\users\n", "spark-defaults.conf:2: \\u is not followed by"),
        ("environment.yml", "dependencies:\n- pip:\n  - a\nvariables:\n\tA: b\n", "spaces, not tabs"),
        ("environment.yml", "name:\u00a0a\ndependencies: []\n", "no-break space"),
        ("environment.yml", "services: {}\n", "no conda environment"),
        ("package.json", '{"name": "x"}', "package.json: it holds no Databricks"),
        ("cluster.json", "{", "cluster.json"),
        ("notes.md", "hello", "cannot tell what kind of file"),
    ],
)
def test_bad_file_is_named_and_nothing_is_written(project, name, content, said):
    project.write("good.sh", "echo hello\n")
    project.write(name, content)
    assert said in project.fatwood("init", "--from", "good.sh", "--from", name, status=2).stderr
    assert {path.name for path in project.folder.iterdir()} == {"good.sh", name}
