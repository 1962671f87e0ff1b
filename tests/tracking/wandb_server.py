"""A mock of the few W&B endpoints that runs, syncs and reports use, on the loopback interface."""

import gzip
import json
import re
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, unquote


class Server(ThreadingHTTPServer):
    """A request that holds a text of `faults` gets its status. One of `hiccups` fails once."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.reset()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def reset(self):
        self.faults, self.hiccups = {}, set()
        self.requests = []  # Each one's path and body.
        self.files = {}  # Those of runs.
        self.runs = defaultdict(dict)
        self.history = defaultdict(list)
        self.uploads = defaultdict(dict)
        self.artifacts = {}  # The files of each that was committed.
        self.reports = []

    def status(self, path, body):
        self.requests.append(request := path.encode() + body)
        for text in self.hiccups.copy():
            if text.encode() in request:
                self.hiccups.discard(text)
                return 502
        return next((code for text, code in self.faults.items() if text.encode() in request), 200)

    def updates(self):
        return {run: [row["update"] for row in rows] for run, rows in self.history.items()}

    def answer(self, path, body):
        files = body.get("files", {}) if path.endswith("/file_stream") else {}
        if chunk := files.get("wandb-history.jsonl"):
            rows, start = [json.loads(line) for line in chunk["content"]], chunk["offset"]
            self.history[path.split("/")[-2]][start : start + len(rows)] = rows
        if path != "/graphql":
            return {}
        operation = re.search(r"(?:query|mutation)\s+(\w+)", body["query"])[1]
        return {"data": self._graphql(operation, body.get("variables") or {})}

    def _graphql(self, operation, variables):
        if operation == "UpsertBucket":
            name = variables["name"]
            self.runs[name] |= {key: value for key, value in variables.items() if value}
            project = {"name": self.runs[name]["project"], "entity": {"name": "team"}}
            return {"upsertBucket": {"bucket": {"id": name, "name": name, "project": project}}}
        if operation == "RunResumeStatus":
            if variables["name"] not in self.runs:
                return {"model": {"bucket": None}}
            rows = self.history[variables["name"]]
            bucket = {
                "name": variables["name"],
                "historyLineCount": len(rows),
                "eventsLineCount": 0,
                "logLineCount": 0,
                "historyTail": json.dumps([json.dumps(row) for row in rows[-1:]]),
                "eventsTail": "[]",
                "summaryMetrics": "{}",
                "config": "{}",
                "wandbConfig": '{"t": {}}',
            }
            return {"model": {"bucket": bucket}}
        if operation == "CreateRunFiles":
            files = [
                {"name": name, "uploadUrl": f"{self.url}/upload/{quote(name)}"}
                for name in variables["files"]
            ]
            return {"createRunFiles": {"runID": "1", "uploadHeaders": [], "files": files}}
        if operation == "ArtifactType":
            return {"project": None}
        if "Artifact" in operation:
            return self._artifact(operation, variables.get("input", variables))
        if operation == "upsertView":
            self.reports.append(variables)
            return {"upsertView": {"view": {"id": variables["id"] or "report1"}}}
        if operation == "GetProjects":
            return {"models": {"pageInfo": {"endCursor": None, "hasNextPage": False}, "edges": []}}
        if "viewer" in operation.lower() or "entity" in operation.lower():
            return {"viewer": {"id": "1", "entity": "team", "username": "user", "flags": "{}"}}
        return {}

    def _artifact(self, operation, given):
        """An artifact's name serves as its id."""
        if operation == "CreateArtifact":
            name = given["artifactCollectionName"]
            artifact = {"id": name, "state": "PENDING", "artifactSequence": {}}
            return {"createArtifact": {"artifact": artifact}}
        if operation in ("CreateArtifactManifest", "UpdateArtifactManifest"):
            manifest = {"id": "1", "file": {"id": "1", "uploadUrl": f"{self.url}/file"}}
            return {operation[0].lower() + operation[1:]: {"artifactManifest": manifest}}
        if operation == "CreateArtifactFiles":
            paths = [f"{file['artifactID']}/{file['name']}" for file in given["artifactFiles"]]
            nodes = [
                {"uploadUrl": f"{self.url}/artifacts/{quote(path)}", "artifact": {"id": "1"}}
                for path in paths
            ]
            return {"createArtifactFiles": {"files": {"edges": [{"node": n} for n in nodes]}}}
        if operation == "CommitArtifact":
            self.artifacts[given["artifactID"]] = self.uploads[given["artifactID"]]
            return {"commitArtifact": {"artifact": {"id": given["artifactID"]}}}
        return {}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Content-Encoding") == "gzip":
            raw = gzip.decompress(raw)
        status = self.server.status(self.path, raw)
        reply = json.dumps(self.server.answer(self.path, json.loads(raw)) if status == 200 else {})
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply.encode())

    def do_PUT(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status = self.server.status(self.path, content)
        if status == 200 and self.path.startswith("/upload/"):
            self.server.files[unquote(self.path).removeprefix("/upload/")] = content
        if status == 200 and self.path.startswith("/artifacts/"):
            artifact, name = unquote(self.path).split("/", 3)[2:]
            self.server.uploads[artifact][name] = content
        self.send_response(status)
        self.end_headers()

    def log_message(self, *arguments):
        pass
