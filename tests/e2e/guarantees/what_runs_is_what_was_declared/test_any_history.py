"""After any edits, profile switches and jobs, a job sees what it would see with an empty cache and store."""

import random
import subprocess

import pytest

from support.locking import TARGET, LockingProject
from support.registry import Registry
from support.scripts import script
from support.tools import remove_store

SITE = "lib/python3.11/site-packages"
RENDER = """
    cd "$FATWOOD_PREFIX"
    { cat etc/template; echo "$PASSWORD $STAGE"; python -c "import app; print(app.WORD)"; } > rendered 2>/dev/null
    echo "EXPORTED=/data/a-$STAGE" >> "$FATWOOD_ENV"
"""
LOOK = f"""
    cd "$FATWOOD_PREFIX"
    python -c "import app, base, settings; print(app.WORD, base.VERSION, settings.WORD)"
    cat rendered etc/template share/data/* {SITE}/base.py 2>/dev/null
    find -L . -name __pycache__ -prune -o -print | sort
    echo "$EXPORTED $PASSWORD $STAGE"
"""
# As root, or after a chmod.
WRITES = [
    f"chmod u+w {SITE}/base.py; echo 'VERSION = 0' >> {SITE}/base.py",
    f"chmod u+w {SITE}/; echo > {SITE}/stray.py",
    "chmod u+w etc/template; printf z | dd of=etc/template conv=notrunc",
    "chmod u+w share/data/; rm -f share/data/*",
    "chmod u+w . rendered; echo more >> rendered",
]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
# Few values, all of one size, so that projects and moments often agree in all but one thing.
CHOICES = {
    "code": "ab",
    "settings": "ab",
    "template": "ab",
    "data_name": "ab",
    "data": "ab",
    "password": "ab",
    "stage": "ab",
    "version": "12",
    "replaces_base": [False, True],
    "options": [[], ["--profile", "staging"]],
    "scripts": [None, {}, {"inputs": []}, {"inputs": ["etc/template"]}],
}


class Team:
    def __init__(self, folder, registry, shared):
        self.project = LockingProject(folder, registry)
        self.project.cache = shared / "cache"
        self.project.share_conda_cache()
        self.project.variables.update(FATWOOD_CACHE=str(shared / "cache"), FATWOOD_STORE=str(shared / "store"))
        self.project.write("pyproject.toml", '[project]\nname = "app"\nversion = "1"\n')
        self.state = {key: values[0] for key, values in CHOICES.items()}
        self.save()

    def save(self):
        state, project = self.state, self.project
        remove_store(project.folder / "data")
        files = {
            "src/app.py": f"WORD = '{state['code']}'",
            "settings.txt": f"WORD = '{state['settings']}'",
            "base.txt": "VERSION = 'own'",
            "template": state["template"],
            "staging-template": state["template"].upper(),
            f"data/{state['data_name']}": state["data"],
            "fatwood.toml": self.manifest(),
        }
        for name, text in files.items():
            if not (project.folder / name).exists() or (project.folder / name).read_text() != text:
                project.write(name, text)
        project.variables.update(GIVEN=state["password"], STAGE=state["stage"])
        project.global_options = state["options"]

    def manifest(self):
        state = self.state
        return "\n".join(
            [
                TARGET,
                '[python]\ninterpreter = "cluster"\nversion = "3.11"\nproject = "."',
                f'packages = ["base=={state["version"]}.0"]',
                f'[files]\n"{SITE}/settings.py" = "settings.txt"\n"etc/template" = "template"\n"share/data" = "data"',
                f'"{SITE}/base.py" = "base.txt"' if state["replaces_base"] else "",
                '[secrets]\nPASSWORD = { env = "GIVEN" }',
                "" if state["scripts"] is None else script("render", RENDER, **state["scripts"]),
                '[profile.staging.files]\n"etc/template" = "staging-template"',
            ]
        )

    def look_from_empty(self, folder):
        usual = self.project.variables, self.project.cache
        self.project.cache = folder / "cache"
        self.project.variables = {**usual[0], "FATWOOD_CACHE": str(folder / "cache")}
        self.project.variables["FATWOOD_STORE"] = str(folder / "store")
        folder.mkdir()
        self.project.share_conda_cache()
        try:
            return self.project.shell(LOOK)
        finally:
            self.project.variables, self.project.cache = usual
            remove_store(folder)


@pytest.mark.parametrize(
    "seed, steps", [(1, 14), *(pytest.param(seed, 60, marks=pytest.mark.heavy) for seed in (2, 3, 4))]
)
def test_a_job_sees_what_it_would_see_with_an_empty_cache_and_store(tmp_path, seed, steps):
    chance = random.Random(seed)
    running = []
    with Registry(tmp_path / "registry") as registry:
        for version in CHOICES["version"]:
            registry.add_wheel("base", f"{version}.0")
        teams = [Team(tmp_path / name, registry, tmp_path) for name in ("one", "two", "three")]
        try:
            for step in range(steps):
                team = chance.choice(teams)
                for key in chance.sample(sorted(CHOICES), 3):
                    team.state[key] = chance.choice(CHOICES[key])
                team.save()
                assert team.project.shell(LOOK) == team.look_from_empty(tmp_path / "empty"), (step, team.state)

                write = chance.choice([*WRITES, "true", "true"])
                text = f'cd "$FATWOOD_PREFIX"; {{ {write}; }} 2>/dev/null; echo written; cat'
                running.append(team.project.start("-q", "run", "sh", "-c", text, **PIPES))
                assert running[-1].stdout.readline() == "written\n"
                for job in [job for job in running if chance.random() < 0.6]:
                    job.communicate()
                    running.remove(job)
        finally:
            for job in running:
                job.communicate()
