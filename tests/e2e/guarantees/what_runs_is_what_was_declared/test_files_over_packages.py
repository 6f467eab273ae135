"""[files] lie on top of the packages for every program, and not only for those that follow $FATWOOD_PREFIX."""

import pytest

from support.locking import TARGET
from support.scripts import script

FILES = """
[python]
version = "3.11"
packages = ["six"]
[files]
"lib/python3.11/site-packages/six.py" = "six.txt"
"ssl/cert.pem" = "cert.pem"
"etc/beside.conf" = "cert.pem"
"""
LOOK = """
import six, ssl
with open(ssl.get_default_verify_paths().openssl_cafile) as roots, open(sys.prefix + "/etc/beside.conf") as beside:
    return [six.WORD, roots.read(), beside.read()]
"""


def test_on_the_cluster_python_and_openssl_read_the_shipped_files(project, cluster):
    project.manifest(TARGET + FILES)
    project.write("six.txt", "WORD = 'mine'")
    project.write("cert.pem", "our roots")
    assert list(project.on_every_executor(cluster, LOOK).seen.values()) == [["mine", "our roots", "our roots"]] * 3


@pytest.mark.heavy
@pytest.mark.parametrize("inputs", [{}, {"inputs": []}])
def test_so_they_do_beside_a_script_and_after_an_edit(project, cluster, inputs):
    project.manifest(TARGET + FILES + script("use", 'python -c "import six"', **inputs))
    for word in ("one", "two"):
        project.write("six.txt", f"WORD = '{word}'")
        project.write("cert.pem", word)
        assert list(project.on_every_executor(cluster, LOOK).seen.values()) == [[word] * 3] * 3
