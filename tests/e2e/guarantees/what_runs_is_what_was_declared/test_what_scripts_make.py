"""What an init script made is used again only where all that it was given is the same."""

import pytest

from support.project import FATWOOD, Project
from support.scripts import COUNT, files_holding, script

RENDER = 'sed "s/PASSWORD/$DB_PASSWORD/" "$FATWOOD_PREFIX/etc/db.template" > "$FATWOOD_PREFIX/etc/db.conf"'
TWO_PROFILES = """
[files]
"etc/db.template" = "prod.template"
[secrets]
DB_PASSWORD = { env = "PROD_PASSWORD" }
[profile.staging.files]
"etc/db.template" = "staging.template"
[profile.staging.secrets]
DB_PASSWORD = { env = "STAGING_PASSWORD" }
"""


def write_two_profiles(project, prod="prod"):
    project.manifest(script("render", RENDER) + TWO_PROFILES)
    project.write("prod.template", f"{prod}-db:PASSWORD")
    project.write("staging.template", "staging-db:PASSWORD")
    project.variables.update(PROD_PASSWORD=f"{prod}-hunter2", STAGING_PASSWORD="staging-hunter2")


def test_each_profile_project_template_and_secret_gets_its_own_rendering(node, tmp_path):
    def rendered(project, *options):
        return project.fatwood(*options, "run", "sh", "-c", 'cat "$FATWOOD_PREFIX/etc/db.conf"').stdout

    write_two_profiles(node)
    assert rendered(node) == "prod-db:prod-hunter2"
    assert rendered(node, "--profile", "staging") == "staging-db:staging-hunter2"
    other = Project(tmp_path / "other")
    other.variables = dict(node.variables)
    write_two_profiles(other, prod="theirs")
    assert rendered(other) == "theirs-db:theirs-hunter2"
    node.write("prod.template", "moved-db:PASSWORD")
    assert rendered(node) == "moved-db:prod-hunter2"
    node.variables["PROD_PASSWORD"] = "rotated"
    assert rendered(node) == "moved-db:rotated"


@pytest.mark.heavy
def test_on_the_cluster_staging_gets_its_own_host_and_password(project, cluster):
    write_two_profiles(project)
    body = 'return open(os.environ["FATWOOD_PREFIX"] + "/etc/db.conf").read()'
    assert set(project.on_every_executor(cluster, body).seen.values()) == {"prod-db:prod-hunter2"}
    project.global_options = ["--profile", "staging"]
    assert set(project.on_every_executor(cluster, body).seen.values()) == {"staging-db:staging-hunter2"}


def test_a_trees_name_does_not_let_its_secret_be_guessed(node, tmp_path):
    write_two_profiles(node)
    prefix = node.seen()["FATWOOD_PREFIX"]
    node.variables["FATWOOD_STORE"] = str(tmp_path / "another-store")
    assert node.seen()["FATWOOD_PREFIX"].rpartition("/")[2] != prefix.rpartition("/")[2]
    assert (tmp_path / "store/v1/salt").stat().st_mode & 0o077 == 0


def test_an_export_is_not_rewritten_when_a_secret_that_it_resembles_changes(node, tmp_path):
    exports = 'echo "WAREHOUSE=/data/spark-warehouse" >> "$FATWOOD_ENV"; echo "LOGIN=me:$PW" >> "$FATWOOD_ENV"'
    node.manifest('[secrets]\nPW = { env = "GIVEN" }\n' + script("export", exports))
    for value in ["spark", "other", "spark", "a"]:
        node.variables["GIVEN"] = value
        seen = node.seen()
        assert (seen["WAREHOUSE"], seen["LOGIN"]) == ("/data/spark-warehouse", f"me:{value}")
    assert files_holding("me:a", tmp_path / "store") == []


def test_inputs_narrow_what_a_script_is_given_and_so_what_runs_it_again(node):
    text = 'cd "$FATWOOD_PREFIX"; { cat src/tool.c; ls share; env | grep ^SECRET_; } > made 2>/dev/null'
    tables = """
        [files]
        "src/tool.c" = "tool.c"
        "share/rules" = "rules"
        [secrets]
        SECRET_READ = { env = "READ" }
        SECRET_OTHER = { env = "OTHER" }
    """
    node.manifest(script("build", COUNT + text, inputs=["./src/tool.c", "SECRET_READ"]) + tables)
    look = 'cd "$FATWOOD_PREFIX"; cat made share/rules; echo " $SECRET_OTHER"'
    for source, rules, read, other, runs in ["aaaa1", "abaa1", "abab1", "bbab2", "bbbb3"]:
        node.write("tool.c", source)
        node.write("rules", rules)
        node.variables.update(READ=read, OTHER=other)
        assert node.shell(look).stdout == f"{source}SECRET_READ={read}\n{rules} {other}\n"
        assert node.runs() == int(runs)


@pytest.mark.parametrize(
    "tables, text",
    [
        ("", 'echo "$STAGE"'),
        ('[env]\nPLACE = "${STAGE:-prod}"\n', 'echo "$PLACE"'),
        ('[secrets]\nKEY = { env = "STAGE" }\n', 'echo "$KEY"'),
        ('[secrets]\nKEY = { env = "STAGE" }\n[env]\nPLACE = "$KEY"\n', 'echo "$PLACE"'),
    ],
)
def test_a_variable_that_a_script_or_env_names_is_an_input_though_inputs_omits_it(node, tables, text):
    node.manifest(tables + script("note", COUNT + text + ' > "$FATWOOD_PREFIX/stage"', inputs=[]))
    for stage in ["prod", "staging", "prod"]:
        node.variables["STAGE"] = stage
        assert node.shell('cat "$FATWOOD_PREFIX/stage"').stdout == stage + "\n"
    assert node.runs() == 2


@pytest.mark.parametrize("helper, call", [('echo "$DB_HOST"', "sh"), ('BEGIN { print ENVIRON["DB_HOST"] }', "awk -f")])
def test_so_is_one_that_only_a_file_of_the_script_names(node, helper, call):
    node.write("helper", helper)
    text = f'cd "$FATWOOD_PREFIX"; {call} helper > host'
    node.manifest(script("render", COUNT + text) + '[files]\nhelper = "helper"\n')
    for host in ["prod", "staging", "prod"]:
        node.variables["DB_HOST"] = host
        assert node.shell('cat "$FATWOOD_PREFIX/host"').stdout == host + "\n"
    assert node.runs() == 2


def test_a_secret_that_is_read_from_its_source_variable_is_neither_stale_nor_stored(node, tmp_path):
    text = 'echo "COPY=$SOURCE" >> "$FATWOOD_ENV"; env | grep -c other- > "$FATWOOD_PREFIX/others"; true'
    secrets = '[secrets]\nTOKEN = { env = "SOURCE" }\nOTHER = { env = "ELSEWHERE" }\n'
    node.manifest(script("copy", text, inputs=[]) + secrets)
    for value in ["hidden-one", "hidden-two"]:
        node.variables.update(SOURCE=value, ELSEWHERE="other-value")
        assert node.shell('echo "$COPY"; cat "$FATWOOD_PREFIX/others"').stdout == f"{value}\n0\n"
    assert files_holding("hidden-", tmp_path / "store") == []


def test_an_exported_search_path_or_home_follows_each_job(node, tmp_path):
    text = (
        'printf "%s\\n" "LD_LIBRARY_PATH=/u${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" "CONF=$HOME/conf" >> "$FATWOOD_ENV"'
    )
    node.manifest(script("export", text))
    for path, home in [("/a", "x"), ("", "x"), ("/b", "x"), ("/b", "y")]:
        node.variables.update(LD_LIBRARY_PATH=path, HOME=str(tmp_path / home))
        seen = node.seen()
        assert (seen["LD_LIBRARY_PATH"], seen["CONF"]) == (f"/u:{path}".rstrip(":"), f"{tmp_path / home}/conf")


def test_an_entry_that_overrides_part_of_an_input_is_one_too(node):
    node.write("conf/db.ini", "default")
    node.write("prod.ini", "prod")
    files = '[files]\nconf = "conf"\n"conf/db.ini" = "prod.ini"\n'
    node.manifest(script("copy", 'cd "$FATWOOD_PREFIX"; cp conf/db.ini copy', inputs=["conf"]) + files)
    assert node.shell('cat "$FATWOOD_PREFIX/copy"').stdout == "prod"


def test_a_job_inside_the_environment_finds_the_same_run(node):
    node.manifest('[env]\nSTEP = "${STEP:-0}+"\n' + script("read", COUNT + 'echo "$STEP"'))
    node.fatwood("run", FATWOOD, "run", "true")
    assert node.runs() == 1


def test_an_input_that_is_no_key_is_refused(node):
    node.write("tool.c", "")
    node.manifest(script("build", "true", inputs=["src/tool.cc"]) + '[files]\n"src/tool.c" = "tool.c"\n')
    assert "did you mean 'src/tool.c'?" in node.fatwood("build", status=2).stderr
