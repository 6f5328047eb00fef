#!/usr/bin/env python3
"""Times gatelab beside OPA and Cedar on the same decisions, and checks every answer.

    race.py GATELAB [--seed N] [--only check,report,eval,reload,serve]

Needs `opa` (conda-forge: opa), `cedar` (crates.io: cedar-policy-cli), `tmux` and `wrk`
on PATH. Exits 1 if a goal is missed. With `-` for GATELAB it times the peers alone.
"""
import argparse
import json
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

sys.dont_write_bytecode = True
from workload import Workload  # noqa: E402

CEDAR = str(Path(__file__).resolve().parent / "mesh.cedar")
OPA_POLICY = ["-d", "opa/mesh.rego", "-d", "opa/mesh.json"]
SCENARIOS, LINES = 10_000, 100_000
GOALS = {"check": 20, "report": 100, "eval": 2, "reload": 100, "serve": 5}  # times the fastest peer


def timed(command: list[str], right: Callable[[str], bool], runs: int) -> float:
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        done = subprocess.run(command, cwd=root, capture_output=True, text=True)
        seconds.append(time.perf_counter() - start)
        if done.returncode or not right(done.stdout):
            sys.exit(f"wrong answer from {' '.join(command)}: {(done.stderr or done.stdout)[:300]}")
    return statistics.median(seconds)


def check() -> dict[str, Callable[[], float]]:
    return {"gatelab": lambda: timed([gatelab, "check", "gatelab"], lambda out: re.search(r"10,?000", out) is not None, 7),
            "opa": lambda: timed(["opa", "test", "--timeout", "5m", "opa"], lambda out: "PASS" in out, 3),
            "cedar": lambda: timed(["cedar", "run-tests", "-p", CEDAR, "--tests", "cedar/tests.json"], lambda out: f"{SCENARIOS} passed" in out, 3)}


def report() -> dict[str, Callable[[], float]]:
    (root / "traffic.json").write_text("[" + ",".join((root / "traffic.jsonl").read_text().splitlines()) + "]")
    ours = [gatelab, "report", "traffic.jsonl", "--policy", "gatelab/policy.json", "--format", "json"]
    theirs = ["opa", "eval", "-f", "raw", *OPA_POLICY, "-i", "traffic.json", "data.mesh_policy.by_code"]
    return {"gatelab": lambda: timed(ours, lambda out: json.loads(out)["byCode"] == counts, 7),
            "opa": lambda: timed(theirs, lambda out: json.loads(out) == counts, 3)}


def evaluate() -> dict[str, Callable[[], float]]:
    cedar = ["cedar", "authorize", "-p", CEDAR, "--entities", "cedar/entities.json", "--request-json", "cedar/request.json"]
    return {"gatelab": lambda: timed([gatelab, "eval", "request.json", "--policy", "gatelab/policy.json"], lambda out: json.loads(out)["admitted"], 51),
            "opa": lambda: timed(["opa", "eval", "-f", "raw", *OPA_POLICY, "-i", "request.json", "data.mesh_policy.decision"], lambda out: "allowed" in out, 21),
            "cedar": lambda: timed(cedar, lambda out: "ALLOW" in out, 51)}


def save_to_screen(command: str, file: str, edit: tuple[str, str], ready: str, changed: str) -> float:
    """From a save that closes the gate to the first screen that shows it."""
    def tmux(*words: str) -> str:
        return subprocess.run(["tmux", "-S", str(root / "tmux"), *words], capture_output=True, text=True).stdout

    def wait_for(pattern: str) -> None:
        deadline = time.monotonic() + 30
        while not re.search(pattern, tmux("capture-pane", "-p")):
            if time.monotonic() > deadline:
                sys.exit(f"{command} never showed {pattern}")

    path, seconds = root / file, []
    original = path.read_text()
    for _ in range(3):
        tmux("new-session", "-d", "-x", "200", "-y", "50", "-c", str(root), command)
        try:
            wait_for(ready)
            time.sleep(0.5)
            if re.search(changed, tmux("capture-pane", "-p")):
                sys.exit(f"{command} shows {changed} before the edit")
            start = time.perf_counter()
            path.write_text(original.replace(*edit))
            wait_for(changed)
            seconds.append(time.perf_counter() - start)
        finally:
            tmux("kill-server")
            time.sleep(0.3)
            path.write_text(original)
    return statistics.median(seconds)


def reload() -> dict[str, Callable[[], float]]:
    # OPA's edit fails a tiny second test, so it reruns the suite without the cost of tracing a failure in it.
    (root / "opa/marker.rego").write_text("package marker\n\ntest_marker if 1 == 1\n")
    return {"gatelab": lambda: save_to_screen(f"{gatelab} gatelab", "gatelab/policy.json", ('"Enforce"', '"DryRun"'), "(?i)allowed", "(?i)would.block"),
            "opa": lambda: save_to_screen("opa test --watch --timeout 5m opa", "opa/marker.rego", ("1 == 1", "1 == 2"), "PASS: 2/2", "FAIL: 1/2")}


def per_request(command: Callable[[str], list[str]], route: str, body: object) -> float:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    (root / "post.lua").write_text(f'wrk.method = "POST"\nwrk.headers["Content-Type"] = "application/json"\nwrk.body = [==[{json.dumps(body)}]==]\n')
    server = subprocess.Popen(command(address), cwd=root, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        time.sleep(1)
        out = subprocess.run(["wrk", "-t1", "-c32", "-d4s", "-s", "post.lua", f"http://{address}{route}"], cwd=root, capture_output=True, text=True).stdout
    finally:
        server.terminate()
        server.wait()
    rate = re.search(r"Requests/sec:\s*([\d.]+)", out)
    if not rate or "Non-2xx" in out or "Socket errors" in out:
        sys.exit(f"{route} failed under load: {out}")
    return 1 / float(rate[1])


def serve() -> dict[str, Callable[[], float]]:
    request = json.loads((root / "request.json").read_text())
    opa = ["opa", "run", "--server", "--skip-version-check", "--log-level", "error", "opa/mesh.rego", "opa/mesh.json", "--addr"]
    return {"gatelab": lambda: per_request(lambda at: [gatelab, "serve", "--policy", "gatelab/policy.json", "--listen", at], "/v1/decide", request),
            "opa": lambda: per_request(lambda at: [*opa, at], "/v1/data/mesh_policy/decision", {"input": request})}


RACES = {"check": check, "report": report, "eval": evaluate, "reload": reload, "serve": serve}
parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("gatelab")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--only", default=",".join(RACES))
args = parser.parse_args()
gatelab, missed = str(Path(args.gatelab).resolve()), False
with tempfile.TemporaryDirectory() as folder:
    root = Path(folder)
    counts = Workload(args.seed).write(root, SCENARIOS, LINES)
    for name in args.only.split(","):
        times = {who: run() for who, run in RACES[name]().items() if who != "gatelab" or args.gatelab != "-"}
        line = f"{name}: " + ", ".join(f"{who} {seconds * 1000:.3f} ms" for who, seconds in times.items())
        if "gatelab" in times:
            ratio = min(seconds for who, seconds in times.items() if who != "gatelab") / times["gatelab"]
            line += f"; {ratio:.1f}x the fastest peer, goal {GOALS[name]}x"
            missed |= ratio < GOALS[name]
        print(line, flush=True)
sys.exit(missed)
