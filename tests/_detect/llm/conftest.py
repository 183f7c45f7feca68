"""A loopback server that speaks both providers' wire formats, for the real clients to talk to."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

STOP_REASONS = {
    "anthropic": {"done": "end_turn", "refusal": "refusal", "cut": "max_tokens"},
    "openai": {"done": "stop", "refusal": "stop", "cut": "length"},
}


class Endpoint(ThreadingHTTPServer):
    """Gives its replies in turn, and the last one ever after."""

    def __init__(self, provider):
        super().__init__(("127.0.0.1", 0), Handler)
        self.provider, self.requests, self.replies = provider, [], []
        self.url = f"http://127.0.0.1:{self.server_port}" + ("/v1" if provider == "openai" else "")
        self.released = threading.Event()

    def answers(self, answer, stop="done"):
        text, reason = answer if isinstance(answer, str) else json.dumps(answer), STOP_REASONS[self.provider][stop]
        if self.provider == "anthropic":
            body = {"type": "message", "role": "assistant", "content": [{"type": "text", "text": text}]}
            body |= {"stop_reason": reason, "usage": {"input_tokens": 700, "output_tokens": 30}}
        else:
            message = {"role": "assistant", "content": text, "refusal": text if stop == "refusal" else None}
            body = {"object": "chat.completion", "choices": [{"index": 0, "message": message, "finish_reason": reason}]}
            body |= {"usage": {"prompt_tokens": 700, "completion_tokens": 30}}
        self.replies.append((200, {"id": "1", "model": "m", **body}))

    def fails(self, status, message):
        self.replies.append((status, {"type": "error", "error": {"type": "api_error", "message": message}}))

    def hangs(self):
        self.replies.append((None, None))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append({"path": self.path, "headers": dict(self.headers), "body": body})
        status, reply = server.replies[min(len(server.requests), len(server.replies)) - 1]
        if status is None:
            server.released.wait()
            return
        data = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Retry-After", "0.01")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


@pytest.fixture(params=["anthropic", "openai"])
def endpoint(request, monkeypatch):
    pytest.importorskip(request.param)
    with Endpoint(request.param) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("TAMIS_LLM_PROVIDER", request.param)
        monkeypatch.setenv("TAMIS_LLM_BASE_URL", server.url)
        monkeypatch.setenv(f"{request.param.upper()}_API_KEY", "key-for-tests")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.released.set()
        server.shutdown()


@pytest.fixture
def config(tmp_path):
    """Writes settings with the embedded model off, so that the local findings are the rules' alone."""

    def write(**llm):
        path = tmp_path / "settings.toml"
        lines = [f"{key} = {json.dumps(value)}" for key, value in llm.items()]
        path.write_text("\n".join(["[model]", "enabled = false", "[llm]", *lines]))
        return path

    return write
