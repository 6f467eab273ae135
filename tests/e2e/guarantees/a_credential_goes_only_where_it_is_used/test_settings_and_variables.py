"""Credentials that are written out in [spark], in [env] or in a file that `init` imports."""

import json

import pytest
import tomllib

from support.scripts import files_holding

CREDENTIALS = {
    "spark.hadoop.fs.s3a.secret.key": "hunter2",
    "spark.hadoop.fs.s3n.awsSecretAccessKey": "hunter2",
    "spark.executorEnv.DB_PASS": "hunter2",
    "spark.etl.database": "jdbc:postgresql://db.invalid/shop?user=ann&password=hunter2",
    "spark.etl.input": "https://files.invalid/a.csv?sig=hunter2",
    "spark.executor.defaultJavaOptions": "-Dx.password=hunter2",
}
ONLY_NAMES = {
    "spark.kubernetes.driver.secretKeyRef.DB_PASSWORD": "database:password",
    "spark.kubernetes.container.image.pullSecrets": "registry",
    "spark.hadoop.fs.s3a.access.key": "{{secrets/scope/key}}",
}
WAYS_OUT = {
    "publish": ["publish", "dist"],
    **{name: ["export", name, "-o", "dist"] for name in ("archive", "databricks", "emr", "dataproc")},
}


def spark_table(settings):
    return "[spark]\n" + "".join(f'"{name}" = "{value}"\n' for name, value in settings.items())


@pytest.mark.parametrize("way", WAYS_OUT)
def test_a_credential_among_the_settings_is_left_out_and_named_but_a_secrets_name_stays(project, way):
    project.manifest(spark_table(CREDENTIALS | ONLY_NAMES))
    result = project.fatwood("-v", *WAYS_OUT[way])
    assert "hunter2" not in result.stdout + result.stderr and not files_holding("hunter2", project.folder / "dist")
    assert all(f"[spark] {name} may be a credential, so it is left out; " in result.stderr for name in CREDENTIALS)
    for name in ONLY_NAMES:
        assert name not in result.stderr and (name in result.stdout or files_holding(name, project.folder / "dist"))


@pytest.mark.parametrize("way", WAYS_OUT)
def test_a_credential_written_out_under_env_goes_into_no_copy(project, way):
    project.manifest('[env]\nDATABASE = "postgresql://ann:hunter2@db.invalid/shop"')
    errors = project.fatwood(*WAYS_OUT[way], status=2).stderr
    assert "[env] DATABASE holds a credential" in errors and "secret" in errors and "hunter2" not in errors
    assert not (project.folder / "dist").exists()

    project.manifest('[env]\nDB_PASS = "$nodes_own"\nGOOGLE_APPLICATION_CREDENTIALS = "/etc/key"\nMAX_TOKENS = "512"')
    project.fatwood(*WAYS_OUT[way])


def test_init_copies_no_credential(project):
    variables = ["DB_PASS", "MYSQL_PWD", "GITHUB_PAT"]
    project.write("init.sh", "".join(f"export {name}=hunter2\n" for name in variables))
    project.write("spark.conf", "".join(f"{name} {value}\n" for name, value in (CREDENTIALS | ONLY_NAMES).items()))
    project.write("requirements.txt", "ours @ https://files.invalid/ours-1-py3-none-any.whl?sig=hunter2\n")
    errors = project.fatwood("init", "--from", "init.sh", "--from", "spark.conf", "--from", "requirements.txt").stderr
    text = (project.folder / "fatwood.toml").read_text()
    assert "hunter2" not in text + errors
    manifest = tomllib.loads(text)
    assert list(manifest["secrets"]) == variables and manifest["spark"] == ONLY_NAMES
    assert all(name.removeprefix("spark.executorEnv.") in errors for name in CREDENTIALS)


def test_a_job_gets_the_manifests_credentials_though_no_command_line_or_log_of_ours_shows_them(project, cluster):
    # The value is in no other test's files or processes.
    settings = {"spark.hadoop.fs.s3a.secret.key": "swordfish9", "spark.executorEnv.DB_PASS": "swordfish9"}
    project.manifest(spark_table(settings))
    project.write(
        "job.py",
        """
        import json, os, pathlib
        from pyspark import SparkContext

        sc = SparkContext()
        key = sc._jsc.hadoopConfiguration().get("fs.s3a.secret.key")
        on_executor = sc.parallelize([1], 1).map(lambda _: os.environ["DB_PASS"]).first()
        lines, pid = [], os.getpid()
        while pid > 1:
            lines.append(pathlib.Path(f"/proc/{pid}/cmdline").read_text())
            pid = int(pathlib.Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])
        pathlib.Path("seen.json").write_text(json.dumps([key, on_executor, " ".join(lines)]))
        """,
    )
    result = project.fatwood("-v", "submit", *cluster.options(), "job.py")
    key, on_executor, command_lines = json.loads((project.folder / "seen.json").read_text())
    assert key == on_executor == "swordfish9" and "SparkSubmit" in command_lines
    assert "swordfish9" not in command_lines + result.stdout + result.stderr
