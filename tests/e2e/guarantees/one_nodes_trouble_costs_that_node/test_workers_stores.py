"""Two workers whose stores lie in one folder of mode 1777."""

from pathlib import Path

import pytest

from support.cluster import Cluster

# Damages its own tree, then plays two later jobs whose repair fails, as they have no layers.
LOOK = """
prefix = os.environ["FATWOOD_PREFIX"]
if "WORKER_NAME" not in os.environ:
    return None
os.chmod(prefix + "/small/0", 0o644)
with open(prefix + "/small/0", "a") as file:
    file.write("changed")
with open("description.json", "w") as file:
    file.write(DESCRIPTION)
later = [os.path.realpath("fatwood-env/run"), "assemble", "description.json"]
complaints = [subprocess.run(later, capture_output=True, text=True).stderr for _ in range(2)]
return [prefix, all("layer" in text for text in complaints), len(os.listdir(prefix + "/small"))]
"""


@pytest.mark.heavy
def test_the_folder_keeps_its_mode_a_leased_tree_its_files_and_small_files_count_as_blocks(node):
    node.manifest('[files]\nsmall = "small"\n')
    with Cluster(workers=0) as cluster:
        shared = cluster.folder / "shared"
        shared.mkdir()
        shared.chmod(0o1777)
        workers = [cluster.add_worker({"FATWOOD_STORE": str(shared)}) for _ in range(2)]
        prefixes = []
        for edition in "ab":
            for number in range(1000):
                node.write(f"small/{number}", f"{edition}{number}")
            body = LOOK.replace("DESCRIPTION", repr(Path(node.json("build")["description"]).read_text()))
            # Each edition holds 4 kB, and takes 4 MB.
            seen = node.on_every_executor(cluster, body, "--conf", "spark.fatwood.store.limit=6MB").seen
            assert [seen[worker.name][1:] for worker in workers] == [[True, 1000]] * 2
            prefixes.append([Path(seen[worker.name][0]) for worker in workers])
        assert shared.stat().st_mode & 0o7777 == 0o1777
        assert [[prefix.exists() for prefix in edition] for edition in prefixes] == [[False] * 2, [True] * 2]
        assert all(shared in prefix.parents for prefix in prefixes[1])
