"""A mock of the few W&B endpoints that runs, syncs and reports use, on the loopback interface."""

import gzip
import json
import re
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.reset()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def reset(self):
        self.status = 200
        self.requests = []
        self.runs = defaultdict(dict)
        self.history = defaultdict(list)
        self.artifacts = []
        self.reports = []

    def updates(self):
        return {run: [row["update"] for row in rows] for run, rows in self.history.items()}

    def answer(self, path, body):
        if path.endswith("/file_stream"):
            lines = body.get("files", {}).get("wandb-history.jsonl", {}).get("content", [])
            self.history[path.split("/")[-2]] += map(json.loads, lines)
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
            files = [{"name": name, "uploadUrl": f"{self.url}/file"} for name in variables["files"]]
            return {"createRunFiles": {"runID": "1", "uploadHeaders": [], "files": files}}
        if operation == "CreateArtifact":  # Answers as if it had the files already.
            self.artifacts.append(variables["input"]["artifactCollectionName"])
            artifact = {"id": "1", "state": "COMMITTED", "artifactSequence": {}}
            return {"createArtifact": {"artifact": artifact}}
        if operation == "upsertView":
            self.reports.append(variables)
            return {"upsertView": {"view": {"id": variables["id"] or "report1"}}}
        if operation == "GetProjects":
            return {"models": {"pageInfo": {"endCursor": None, "hasNextPage": False}, "edges": []}}
        if "viewer" in operation.lower() or "entity" in operation.lower():
            return {"viewer": {"id": "1", "entity": "team", "username": "user", "flags": "{}"}}
        return {}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Content-Encoding") == "gzip":
            raw = gzip.decompress(raw)
        self.server.requests.append(self.path)
        working = self.server.status == 200
        reply = json.dumps(self.server.answer(self.path, json.loads(raw)) if working else {})
        self.send_response(self.server.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply.encode())

    def do_PUT(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(200)
        self.end_headers()

    def log_message(self, *arguments):
        pass
