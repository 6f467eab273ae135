"""Another process writes to a file while fatwood reads it."""

import itertools
import os
import threading

SIZE = 24 << 20


def test_publish_gives_a_sound_layer_or_fails_and_the_next_run_ships_the_file_as_it_is(project, tmp_path):
    project.variables.update(FATWOOD_CACHE=str(tmp_path / "cache"), FATWOOD_STORE=str(tmp_path / "store"))
    project.manifest('[files]\n"share/data" = "data"')
    data = project.folder / "data"
    data.write_bytes(bytes(SIZE))
    done = threading.Event()

    def keep_writing():
        with open(data, "r+b") as file:
            for count in itertools.takewhile(lambda _: not done.is_set(), itertools.count()):
                os.pwrite(file.fileno(), b"%12d" % count, 0)

    writer = threading.Thread(target=keep_writing)
    writer.start()
    try:
        result = project.fatwood("publish", "shared", status=None)
    finally:
        done.set()
        writer.join()

    if result.returncode == 0:
        project.variables["FATWOOD_CACHE"] = str(tmp_path / "another-cache")
        project.fatwood("--env", result.stdout.strip(), "run", "true")
    else:
        assert f"{data} changed while it was being packed" in result.stderr
        assert not (project.folder / "shared/publications").exists()
    project.fatwood("run", "sh", "-c", 'cmp data "$FATWOOD_PREFIX/share/data"')
