"""The parts of Databricks' and Amazon's services that fatwood's users meet, on loopback, for the vendors' own clients."""

import json
import os
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.sax.saxutils import escape

from support.maven import Handler, Server, tags

TOKEN = "dapi-not-a-real-token"
CLUSTER = "0131-120000-abcd1234"


def without_vendors_settings(variables):
    kept = {name: value for name, value in variables.items() if not name.lower().endswith("_proxy")}
    return {
        name: value for name, value in kept.items() if not name.startswith(("AWS_", "DATABRICKS_", "ARM_", "GOOGLE_"))
    }


class VendorHandler(Handler):
    def parse(self):
        address = urlsplit(self.path)
        self.route, self.query = unquote(address.path), dict(parse_qsl(address.query))
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))

    def reply_json(self, content, status=200, headers=None):
        self.reply(status, json.dumps(content).encode(), {"Content-Type": "application/json", **(headers or {})})


class AmazonHandler(VendorHandler):
    def do_GET(self):
        self.parse()
        folder = self.server.folder
        if "list-type" not in self.query:
            content = (folder / self.route.lstrip("/")).read_bytes()
            # The client takes a large object in ranges.
            if wanted := self.headers["Range"]:
                first, last = wanted.removeprefix("bytes=").split("-")
                part = content[int(first) : int(last or len(content)) + 1]
                extent = f"bytes {first}-{int(first) + len(part) - 1}/{len(content)}"
                return self.reply(206, part, {"ETag": '"any"', "Content-Range": extent})
            return self.reply(200, content, {"ETag": '"any"'})
        bucket = folder / self.route.strip("/")
        files = {str(path.relative_to(bucket)): path for path in sorted(bucket.rglob("*")) if path.is_file()}
        listing = "".join(
            tags(
                Contents=tags(
                    Key=escape(key), Size=path.stat().st_size, ETag='"any"', LastModified="2026-01-31T12:00:00Z"
                )
            )
            for key, path in files.items()
            if key.startswith(self.query["prefix"])
        )
        self.reply(200, tags(ListBucketResult=tags(IsTruncated="false") + listing).encode())

    def do_POST(self):
        self.parse()
        self.server.calls.append((self.headers["X-Amz-Target"], json.loads(self.body)))
        self.reply_json({"JobFlowId": "j-1"})


class Amazon(Server):
    """Serves the buckets in `folder`, and records the calls made to EMR."""

    def __init__(self, folder):
        self.folder, self.calls = Path(folder), []
        super().__init__(AmazonHandler)
        self.variables = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": "dummy",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        }


class WorkspaceHandler(VendorHandler):
    def serve(self):
        self.parse()
        workspace = self.server
        if not self.route.startswith("/api/"):
            return self.refuse(404, "NOT_FOUND", "no such page")
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            return self.refuse(401, "UNAUTHENTICATED", "Invalid access token.")
        request = f"{self.command} {self.route}"
        workspace.requests.append(request)
        for start, faults in workspace.faults.items():
            if request.startswith(start) and faults and (fault := faults.pop(0)):
                return fault(self)
        routes = {
            "GET /api/2.1/clusters/get": self.get_cluster,
            "POST /api/2.1/clusters/update": self.update_cluster,
            "GET /api/2.1/unity-catalog/artifact-allowlists/INIT_SCRIPT": self.get_allowlist,
            "GET /api/2.0/fs/directories/": self.list_folder,
            "PUT /api/2.0/fs/directories/": self.make_folder,
            "PUT /api/2.0/fs/files/": self.put_file,
        }
        for start, answer in routes.items():
            if request.startswith(start):
                return answer("/" + request[len(start) :])
        self.refuse(404, "ENDPOINT_NOT_FOUND", "no such API")

    do_GET = do_PUT = do_POST = serve

    def refuse(self, status, code, message, headers=None):
        self.reply_json({"error_code": code, "message": message}, status, headers)

    def on_disk(self, path):
        return self.server.root / path.lstrip("/")

    def get_cluster(self, _):
        if self.query["cluster_id"] != CLUSTER:
            return self.refuse(400, "INVALID_PARAMETER_VALUE", f"Cluster {self.query['cluster_id']} does not exist")
        self.reply_json(self.server.cluster)

    def update_cluster(self, _):
        cluster, change = self.server.cluster, json.loads(self.body)
        if cluster["state"] not in ("RUNNING", "TERMINATED"):
            return self.refuse(400, "INVALID_STATE", f"Cluster is {cluster['state']}")
        self.server.updates.append(change)
        for field in change["update_mask"].split(","):
            cluster.pop(field, None)
            cluster.update({field: change["cluster"][field]} if field in change["cluster"] else {})
        if cluster["state"] == "RUNNING":
            cluster["state"] = "RESTARTING"
        self.reply_json({})

    def get_allowlist(self, _):
        if self.server.allowlist is None:
            return self.refuse(403, "PERMISSION_DENIED", "User does not have MANAGE ALLOWLIST")
        self.reply_json(
            {
                "artifact_matchers": [
                    {"artifact": start, "match_type": "PREFIX_MATCH"} for start in self.server.allowlist
                ]
            }
        )

    def list_folder(self, path):
        if not self.on_disk(path).is_dir():
            return self.refuse(404, "NOT_FOUND", "The directory being accessed is not found.")
        start = int(self.query.get("page_token", 0))
        files = sorted(self.on_disk(path).iterdir())
        page = {
            "contents": [
                {"path": f"{path}/{file.name}", "file_size": file.stat().st_size} for file in files[start : start + 2]
            ]
        }
        self.reply_json(page | ({"next_page_token": str(start + 2)} if start + 2 < len(files) else {}))

    def make_folder(self, path):
        if not self.on_disk("/".join(path.split("/")[:5])).is_dir():
            return self.refuse(404, "NOT_FOUND", "Volume does not exist.")
        self.on_disk(path).mkdir(parents=True, exist_ok=True)
        self.reply(204)

    def put_file(self, path):
        self.on_disk(path).write_bytes(self.body)
        self.server.uploads.append(path)
        self.server.after_upload()
        self.reply(204)


def throttle(handler):
    handler.refuse(429, "REQUEST_LIMIT_EXCEEDED", "Too many requests", {"Retry-After": "0"})


def unavailable(handler):
    handler.reply(503, b"<html>Service Unavailable</html>", {"Retry-After": "0"})


def hang_up(handler):
    handler.close_connection = True


def refusal(status, code, message):
    return lambda handler: handler.refuse(status, code, message)


class Workspace(Server):
    """One cluster, and the volumes under `root`/Volumes, listed two files to a page.

    `faults` maps the start of a request to what its next answers are; None among them is the usual answer.
    """

    def __init__(self, root):
        self.root = Path(root)
        self.requests, self.uploads, self.updates = [], [], []
        self.faults, self.allowlist, self.after_upload = {}, None, lambda: None
        self.cluster = {
            "cluster_id": CLUSTER,
            "cluster_source": "UI",
            "state": "TERMINATED",
            "spark_version": "15.4.x-scala2.12",
            "data_security_mode": "SINGLE_USER",
        }
        super().__init__(WorkspaceHandler)
        self.variables = {
            "DATABRICKS_HOST": f"http://127.0.0.1:{self.port}",
            "DATABRICKS_TOKEN": TOKEN,
            "DATABRICKS_AUTH_TYPE": "pat",
            "DATABRICKS_CONFIG_FILE": os.devnull,
        }
