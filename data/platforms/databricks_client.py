"""Makes one kind of call through databricks-sdk, which finds the workspace and the credentials, retries and pages.

The request is JSON on standard input. Each line of standard output is JSON; the last is the answer, or an "error".
"""

from __future__ import annotations

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

PARALLEL_UPLOADS = 4
UPLOAD_PAUSES = (0, 1, 4, 10)


def say(**message: Any) -> None:
    sys.stdout.write(json.dumps(message) + "\n")
    sys.stdout.flush()


def inspect(workspace: Any, request: dict[str, Any]) -> None:
    from databricks.sdk.errors.base import DatabricksError
    from databricks.sdk.errors.platform import NotFound
    from databricks.sdk.service.catalog import ArtifactType

    cluster = workspace.clusters.get(request["cluster"]).as_dict()
    sizes = {}
    for folder in request["folders"]:
        with suppress(NotFound):
            sizes.update({entry.path: entry.file_size for entry in workspace.files.list_directory_contents(folder)})
    allowlist = None
    if cluster.get("data_security_mode") in request["modes_with_allowlist"]:
        with suppress(DatabricksError):  # only those who manage it may read it
            matchers = workspace.artifact_allowlists.get(ArtifactType.INIT_SCRIPT).artifact_matchers
            allowlist = [matcher.artifact for matcher in matchers or []]
    say(cluster=cluster, sizes=sizes, allowlist=allowlist)


def upload(workspace: Any, request: dict[str, Any]) -> None:
    def send(file: dict[str, str]) -> None:
        for pause in UPLOAD_PAUSES:
            time.sleep(pause)
            # Where a gateway answers an upload with its own error page, the SDK fails in describing it.
            with open(file["source"], "rb") as content, suppress(TypeError):
                workspace.files.upload(file["path"], content, overwrite=True)
                return say(uploaded=file["path"])
        raise OSError(f"the workspace keeps answering {file['path']} with an error page")

    for folder in request["folders"]:
        workspace.files.create_directory(folder)
    for batch in request["batches"]:
        with ThreadPoolExecutor(PARALLEL_UPLOADS) as pool:
            list(pool.map(send, batch))
    say()


def set_init_scripts(workspace: Any, request: dict[str, Any]) -> None:
    from databricks.sdk.service.compute import UpdateClusterResource

    changes = UpdateClusterResource.from_dict({"init_scripts": request["init_scripts"]})
    workspace.clusters.update(request["cluster"], "init_scripts", cluster=changes)
    say()


def main() -> int:
    request = json.load(sys.stdin)
    try:
        from databricks.sdk import WorkspaceClient

        calls = {"inspect": inspect, "upload": upload, "set_init_scripts": set_init_scripts}
        calls[request["call"]](WorkspaceClient(product="fatwood", product_version=request["release"]), request)
    except Exception as error:
        say(error=str(error), kinds=[kind.__name__ for kind in type(error).__mro__])
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
