"""Manifests with init scripts, and values that a careless shell would change."""

import json
import textwrap
from pathlib import Path

AWKWARD = 'it\'s "quoted" $HOME $(echo no) `echo no` \\n ${X} é\nsecond line\n'
# Counted by the `node` fixture's `runs()`.
COUNT = 'echo run >> "$RUNS"\n'


def script(name, text, **keys):
    """One [[init]] table."""
    values = {"name": name, "run": textwrap.dedent(text).lstrip("\n"), **keys}
    return "[[init]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in values.items())


def env_value(text):
    return json.dumps(text.replace("$", "$$"))


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def files_holding(text, *folders):
    paths = [path for folder in folders for path in Path(folder).rglob("*") if not path.is_symlink()]
    return [path for path in paths if path.is_file() and text.encode() in path.read_bytes()]
