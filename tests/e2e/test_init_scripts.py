"""Init scripts, [files] and [secrets] on one node, through `fatwood run`."""

import json
import subprocess

import pytest

from support.cluster import wait_until
from support.scripts import AWKWARD, COUNT, env_value, files_holding, is_running, script


def test_scripts_run_in_order_once_and_again_when_edited(node):
    first = script("first", COUNT + 'echo "STEP=$START-1" >> "$FATWOOD_ENV"')
    second = 'echo "STEP=$STEP-{}" >> "$FATWOOD_ENV"; echo "on $FATWOOD_NODE as $FATWOOD_ROLE"'
    others = script("elsewhere", "exit 1", on="executors")
    for ending, timeout, runs in [("2", 5, 1), ("2", 5, 1), ("2", 50, 1), ("3", 50, 2)]:
        node.manifest(
            '[env]\nSTART = "0"\n' + first + others + script("second", second.format(ending), timeout=timeout)
        )
        assert node.seen()["STEP"] == f"0-1-{ending}"
        assert node.runs() == runs
    logs = node.json("logs")["logs"]
    assert [(log["script"], log["state"]) for log in logs] == [("first", "succeeded"), ("second", "succeeded")]
    assert logs[1]["output"] == f"on {logs[1]['host']} as driver\n"


def test_jobs_that_start_together_share_one_run(node):
    node.manifest(script("slow", COUNT + 'sleep 0.5; echo made > "$FATWOOD_PREFIX/made"'))
    node.fatwood("build")
    jobs = [node.start("run", "sh", "-c", 'cat "$FATWOOD_PREFIX/made"', stdout=subprocess.PIPE) for _ in range(4)]
    assert [job.communicate()[0] for job in jobs] == ["made\n"] * 4
    assert node.runs() == 1


def test_a_script_is_the_same_however_it_was_saved(node):
    node.manifest('[[init]]\nscript = "set up.awk"\n')
    clean = b'#!/usr/bin/env -S awk -f\nBEGIN {\n  print "BY=awk" >> ENVIRON["FATWOOD_ENV"]\n}\n'
    names = set()
    for saved in [
        clean,
        clean.replace(b"\n", b"\r\n"),
        clean.replace(b"\n", b"\r"),
        b"\xef\xbb\xbf" + clean,
        b"\r\n \n" + clean,
    ]:
        (node.folder / "set up.awk").write_bytes(saved)
        seen = node.seen()
        assert seen["BY"] == "awk"
        names.add(seen["FATWOOD_ENVIRONMENT"])
    assert len(names) == 1
    (node.folder / "set up.awk").unlink()
    assert "set up.awk: No such file" in node.fatwood("build", status=2).stderr


def test_a_failed_script_is_not_done_and_its_retry_starts_clean(node):
    text = """
        mkdir "$FATWOOD_PREFIX/made" || exit 9
        [ -z "$FAIL" ] || { sleep 600 & echo "child $!"; echo "no luck" >&2; exit 7; }
    """
    node.manifest(script("before", "echo fine") + script("flaky", text) + script("after", COUNT))
    node.variables["FAIL"] = "1"
    result = node.shell("echo started", status=1)
    assert result.stdout == ""
    assert "(driver): the init script 'flaky' ended with exit status 7" in result.stderr
    assert "no luck" in result.stderr
    (log,) = node.json("logs", "--failed")["logs"]
    assert (log["script"], log["exit_status"]) == ("flaky", 7)
    wait_until(lambda: not is_running(log["output"].split()[1]), "the script's child to end", 10)

    del node.variables["FAIL"]
    assert node.shell("echo started").stdout == "started\n"
    assert node.runs() == 1
    assert "no script failed" in node.fatwood("logs", "--failed").stderr


def test_endless_output_is_capped_and_a_timeout_ends_the_whole_group(node):
    node.manifest(script("endless", 'trap "" TERM; sleep 600 & echo "child $!"; yes tail', timeout=1))
    assert "'endless' timed out after 1 s" in node.shell("true", status=1).stderr
    (log,) = node.json("logs")["logs"]
    assert (log["state"], log["exit_status"]) == ("timed-out", None)
    assert log["output"].startswith("child ") and "tail\ntail" in log["output"][-20:]
    assert "left out" in log["output"] and len(log["output"]) < 140_000
    wait_until(lambda: not is_running(log["output"].split()[1]), "the script's child to end", 10)


def test_a_killed_job_ends_its_script_and_leaves_its_log(node):
    node.manifest(script("stuck", COUNT + '[ -n "$QUICK" ] || { echo "pid $$"; sleep 600; }'))
    job = node.start("run", "true")

    def output():
        answer = node.fatwood("--json", "logs", status=None).stdout
        return "".join(log["output"] for log in json.loads(answer or "{}").get("logs", []))

    try:
        pid = wait_until(output, "the script's first line", 30).split()[1]
    finally:
        job.kill()
        job.wait()
    wait_until(lambda: not is_running(pid), "the script to end", 10)
    assert "unfinished" in node.fatwood("logs").stdout
    node.variables["QUICK"] = "1"
    node.shell("true")
    assert node.runs() == 2


def test_a_tree_that_lost_a_file_is_left_to_the_job_that_has_it(node):
    node.manifest(script("make", COUNT + 'cd "$FATWOOD_PREFIX" && mkdir made && touch made/a made/b'))
    text = 'cd "$FATWOOD_PREFIX/made"; chmod u+w .; rm -f a; echo removed; read line; ls'
    running = node.start("run", "sh", "-c", text, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    try:
        assert running.stdout.readline() == "removed\n"
        assert [node.shell('ls "$FATWOOD_PREFIX/made"').stdout for _ in range(2)] == ["a\nb\n"] * 2
        assert node.runs() == 2
    finally:
        assert running.communicate("\n")[0] == "b\n"


def test_an_export_that_cannot_be_read_fails_the_script(node):
    node.manifest(script("slip", 'echo "export A=1" >> "$FATWOOD_ENV"'))
    assert "line 1 of $FATWOOD_ENV: expected NAME=value" in node.shell("true", status=1).stderr
    node.manifest(script("lost", "#!/no/such/shell\n"))
    assert "/no/such/shell" in node.shell("true", status=1).stderr


def test_an_edit_of_files_shows_at_once_in_them_and_in_what_a_script_made_of_them(node):
    text = """
        cat "$FATWOOD_PREFIX/data/kept" > "$FATWOOD_PREFIX/data/seen"
        echo "KEPT=$FATWOOD_PREFIX/data/kept" >> "$FATWOOD_ENV"
        echo "PATH=$FATWOOD_PREFIX/tools:$PATH" >> "$FATWOOD_ENV"
    """
    node.manifest('[files]\ndata = "data"\n"bin/tool" = "tool.sh"\n' + script("read", COUNT + text))
    node.write("data/sub/deleted", "")
    for version in "12":
        node.write("data/kept", version)
        node.write("tool.sh", f"#!/bin/sh\necho tool {version}\n")
        look = 'tool; cat "$KEPT" "$FATWOOD_PREFIX/data/seen"; ls "$FATWOOD_PREFIX"/data/sub 2>/dev/null; true'
        assert node.shell(look).stdout == {"1": "tool 1\n11deleted\n", "2": "tool 2\n22"}[version]
        (node.folder / "data/sub/deleted").unlink(missing_ok=True)
    assert node.runs() == 2
    assert not any(layer["built"] for layer in node.json("build")["layers"])


def test_a_file_that_a_script_changes_is_changed_again_after_an_edit(node):
    files = '[files]\n"etc/app.conf" = "app.conf"\n'
    changing = files + script("change", COUNT + 'echo " changed" >> "$FATWOOD_PREFIX/etc/app.conf"')
    for manifest, typed, expected in [
        (changing, "a", "a changed\n"),
        (files, "a", "a"),
        (changing, "b", "b changed\n"),
    ]:
        node.manifest(manifest)
        node.write("app.conf", typed)
        assert [node.shell('cat "$FATWOOD_PREFIX/etc/app.conf"').stdout for _ in range(2)] == [expected] * 2
    assert node.runs() == 2
    node.fatwood("cache", "verify")


def test_symlinks_among_files_lead_somewhere_on_the_node(node):
    node.manifest('[files]\ndata = "data"\n')
    node.write("data/real", "inside ")
    (node.folder / "data/near").symlink_to("real")
    (node.folder / "data/far").symlink_to(node.write("elsewhere", "outside"))
    node.fatwood("build")
    assert (
        node.shell('cd "$FATWOOD_PREFIX/data"; [ -L near ] && [ ! -L far ] && cat near far').stdout == "inside outside"
    )


@pytest.mark.parametrize(
    "tables, message",
    [
        ('[files]\n"lib/a.so" = "absent.so"', '[files] "lib/a.so": cannot read absent.so'),
        ('[files]\nlib = "key"\n"lib/a" = "key"', "'lib' is a file in files:lib, and a folder"),
        ('[files]\nall = "key"\n[secrets]\nKEY = { file = "key" }', "holds the secret KEY"),
    ],
)
def test_files_that_cannot_be_shipped_are_refused(node, tables, message):
    node.write("key", "private")
    node.manifest(tables)
    assert message in node.fatwood("build", status=2).stderr


def test_secrets_are_masked_stored_nowhere_and_no_part_of_the_environments_name(node, tmp_path):
    text = """
        set -x
        echo "token $TOKEN"; printf %s "$KEY" | tail -n 1
        echo "HEADER=Bearer $TOKEN" >> "$FATWOOD_ENV"
    """
    secrets = '[secrets]\nTOKEN = { env = "GIVEN" }\nKEY = { file = "key.pem" }\n'
    node.manifest(f"[env]\nPLAIN = {env_value(AWKWARD)}\n" + secrets + script("use", COUNT + text))
    (node.folder / "key.pem").write_bytes(b"\xef\xbb\xbffirst-key-line\r\nlast-key-line\r\n")
    assert "[secrets] TOKEN: the variable GIVEN is not set" in node.shell("true", status=1).stderr
    names = set()
    for token in ["hidden-one'$x`y`", "hidden-two"]:
        node.variables["GIVEN"] = token
        seen = node.seen()
        assert (seen["TOKEN"], seen["HEADER"], seen["PLAIN"]) == (token, f"Bearer {token}", AWKWARD)
        assert seen["KEY"] == "first-key-line\nlast-key-line"
        names.add(seen["FATWOOD_ENVIRONMENT"])
    assert (len(names), node.runs()) == (1, 2)
    assert "\ntoken ***\n" in node.fatwood("logs").stdout
    for piece in ["hidden-", "-key-line"]:
        assert files_holding(piece, tmp_path / "cache", tmp_path / "store") == []


def test_logs_are_chosen_by_project_node_and_script(node):
    assert "no init scripts' logs on this machine" in node.fatwood("logs", status=1).stderr
    node.manifest(script("one", r"printf '\033[31mred\033[0m\n1%%\r100%%\r\n'") + script("two", "true"))
    node.shell("true")
    assert "earlier" not in node.fatwood("logs").stdout
    node.shell("true")
    node.manifest("not a manifest")
    table, text = node.fatwood("logs", "--node", "driver", "--script", "one").stdout.split("\n\n")
    assert len(table.splitlines()) == 2 and "(earlier)" in table
    assert text.splitlines()[1:] == ["red", "100%"]
    assert "it has one, two" in node.fatwood("logs", "--script", "three", status=1).stderr
    assert "the application 'app-0'" in node.fatwood("logs", "--app", "app-0", status=1).stderr
    node.fatwood("--manifest", node.write("other/fatwood.toml", ""), "logs", status=1)


@pytest.mark.heavy
def test_a_python_script_changes_the_environments_python_and_files_add_modules(project):
    site = "lib/python3.11/site-packages"
    text = """
        #!/usr/bin/env python3
        import mine, six, sysconfig
        open(six.__file__, "a").write(f"\\nSEEN = {mine.VERSION}\\n")
        open(sysconfig.get_path("purelib") + "/made.py", "w").write("MADE = True")
    """
    tables = (
        f'[python]\nversion = "3.11"\npackages = ["six"]\n[files]\n"{site}/mine.py" = "mine.py"\n"bin/x" = "mine.py"\n'
    )
    project.variables["FATWOOD_STORE"] = str(project.folder.parent / "store")
    project.manifest(tables + script("patch", text))
    for version in (1, 2):
        project.write("mine.py", f"VERSION = {version}")
        code = "import made, mine, six; print(made.MADE, six.SEEN, mine.VERSION)"
        assert project.fatwood("run", "python", "-c", code).stdout == f"True {version} {version}\n"
    project.manifest(tables)
    assert project.fatwood("run", "python", "-c", "import six; print(hasattr(six, 'SEEN'))").stdout == "False\n"
