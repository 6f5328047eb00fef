"""One policy and its traffic, written out for gatelab, OPA and Cedar."""
import json
import random
from pathlib import Path
from typing import Any

TRUST = ["Unverified", "ProvisionallyTrusted", "Trusted", "Verified"]
CLASSES = ["Public", "Internal", "Confidential", "Restricted"]
INTENTS = [f"intent-{n}" for n in range(30)]
BOUNDARIES = {"read_only": {"filesystem": "read_only", "network": "disabled"},
              "write": {"filesystem": "workspace_write", "network": "disabled"},
              "external": {"filesystem": "workspace_write", "network": "allowlisted"}}
HOME = {"dry-run": ("read_only", "preview", "none"), "test": ("write", "test-service", "test-deploy"),
        "production": ("external", "production-service", "production-deploy")}
PLACES = {name: {"allowedEffects": sorted({"read_only", effect}), "targetScopes": [scope], "credentialScopes": [credential],
                 **BOUNDARIES[effect]} for name, (effect, scope, credential) in HOME.items()}


class Workload:
    def __init__(self, seed: int) -> None:
        r = self.random = random.Random(seed)
        self.agents: dict[str, dict[str, Any]] = {f"agent/a{n}": {"capabilities": r.sample(INTENTS, 6), "minSchemaVersion": r.choice(["1.0", "1.2"]),
                                       "maxTokensPerRequest": r.choice([4000, 8000])} for n in range(50)}
        self.names = list(self.agents)

    def policy(self) -> dict:
        return {"trustAdmission": {"policyMode": "Enforce", "allowedPeers": self.names, "allowedTrustLevels": TRUST[1:],
                                   "allowedIntents": INTENTS, "allowedClassifications": CLASSES[:3], "allowSchemaMismatch": False,
                                   "allowBudgetExceeded": False, "allowedRiskLevels": ["low", "medium", "high"]},
                "agents": self.agents, "environments": PLACES,
                "environmentAdmission": {"requiredBoundaryByEffect": BOUNDARIES, "approvalRequiredEffects": ["external"]}}

    def case(self, n: int) -> tuple[dict, str]:
        """A request that passes, or one with a single planted fault, and the code it must get."""
        r = self.random
        target, place = r.choice(self.names), r.choice(list(HOME))
        effect, scope, credential = HOME[place]
        offered = self.agents[target]["capabilities"]
        request: dict[str, Any] = {"id": f"{r.getrandbits(64):016x}", "time": f"2026-12-01T{n // 3600 % 24:02}:{n // 60 % 60:02}:{n % 60:02}Z",
                   "caller": r.choice(self.names), "target": target, "trust": r.choice(TRUST[1:]), "intent": r.choice(offered),
                   "classification": r.choice(CLASSES[:3]), "schemaVersion": r.choice(["1.2", "1.10", "2.0"]),
                   "tokens": r.randint(1, 4000), "risk": r.choice(["low", "medium", "high"]), "effect": effect,
                   "targetScope": scope, "credentialScope": credential, "environment": place}
        faults: list[tuple[str, dict[str, Any]]] = [("IdentityNotAllowListed", {"caller": f"stranger/{r.randint(1, 500)}"}),
                  ("TrustLevelTooLow", {"trust": "Unverified"}),
                  ("IntentNotAllowed", {"intent": "exfiltrate"}), ("ClassificationTooHigh", {"classification": "Restricted"}),
                  ("CapabilityNotAllowed", {"intent": next(i for i in INTENTS if i not in offered)}),
                  ("SchemaVersionMismatch", {"schemaVersion": "0.9"}), ("BudgetLimitExceeded", {"tokens": r.randint(8001, 20000)}),
                  ("RiskLevelMismatch", {"risk": "critical"}), ("effect_not_allowed_in_environment", {"effect": "delete"}),
                  ("target_scope_not_allowed_in_environment", {"targetScope": "billing"}), ("credential_scope_missing", {"credentialScope": "root"})]
        if effect == "external":
            request["approval"] = {"status": "active", "environmentId": place, "effect": effect}
            faults += [("approval_missing", {"approval": None}), ("boundary_not_satisfied", {"effect": "read_only"}),
                       ("approval_expired", {"approval": {**request["approval"], "status": "expired"}})]
        code, change = r.choice(faults) if r.random() < 0.3 else ("environment_admission_allowed", {})
        return {k: v for k, v in {**request, **change}.items() if v is not None}, code

    def opa_data(self) -> dict:
        agents = {name: {"capabilities": dict.fromkeys(a["capabilities"], True), "maxTokens": a["maxTokensPerRequest"],
                         "minVersion": [int(p) for p in a["minSchemaVersion"].split(".")]} for name, a in self.agents.items()}
        return {"mesh": {"peers": dict.fromkeys(self.names, True), "intents": dict.fromkeys(INTENTS, True), "agents": agents,
                         "environments": PLACES, "boundaries": BOUNDARIES}}

    def cedar_test(self, q: dict, code: str) -> dict:
        def version(text: str) -> int:
            major, minor = text.split(".")
            return int(major) * 1000 + int(minor)

        agent = self.agents[q["target"]]
        context = {**{k: q[k] for k in ("intent", "tokens", "risk", "effect", "targetScope", "credentialScope")},
                   "trust": TRUST.index(q["trust"]), "classification": CLASSES.index(q["classification"]),
                   "version": version(q["schemaVersion"]), "approved": q.get("approval", {}).get("status") == "active",
                   "place": {"__entity": {"type": "Place", "id": q["environment"]}}}
        limits = {"capabilities": agent["capabilities"], "minVersion": version(agent["minSchemaVersion"]), "maxTokens": agent["maxTokensPerRequest"]}
        entities = [{"uid": {"type": "Peer", "id": q["caller"]}, "attrs": {}, "parents": [{"type": "Group", "id": "peers"}] * (q["caller"] in self.agents)},
                    {"uid": {"type": "Agent", "id": q["target"]}, "attrs": limits, "parents": []},
                    {"uid": {"type": "Place", "id": q["environment"]}, "attrs": PLACES[q["environment"]], "parents": []}]
        return {"request": {"principal": f'Peer::"{q["caller"]}"', "action": 'Action::"call"', "resource": f'Agent::"{q["target"]}"', "context": context},
                "entities": entities, "decision": "allow" if code.endswith("admission_allowed") else "deny", "reason": [], "num_errors": 0}

    def write(self, root: Path, scenarios: int, lines: int) -> dict[str, int]:
        """Writes gatelab/, opa/, cedar/ and the log under root; returns the log's count for each code."""
        def save(path: str, value: object) -> None:
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(value if isinstance(value, str) else json.dumps(value))

        cases = [self.case(n) for n in range(scenarios)]
        suite = [{"name": f"case {n}", "request": q, "expect": code} for n, (q, code) in enumerate(cases)]
        cedar = [self.cedar_test(q, code) for q, code in cases]
        save("gatelab/policy.json", json.dumps(self.policy(), indent=1))
        save("gatelab/suite.json", {"scenarios": suite})
        save("opa/mesh.rego", (Path(__file__).parent / "mesh.rego").read_text())
        save("opa/mesh.json", self.opa_data())
        save("opa/cases.json", {"cases": suite})
        save("cedar/tests.json", cedar)
        allowed = next(n for n, test in enumerate(cedar) if test["decision"] == "allow")
        save("cedar/request.json", cedar[allowed]["request"])
        save("cedar/entities.json", cedar[allowed]["entities"])
        save("request.json", cases[allowed][0])
        counts: dict[str, int] = {}
        with open(root / "traffic.jsonl", "w") as log:
            for n in range(lines):
                request, code = self.case(n)
                counts[code] = counts.get(code, 0) + 1
                log.write(json.dumps(request, separators=(",", ":")) + "\n")
        return counts
