"""Checks a request against Xero's published description, and for the mistakes that the description lets through."""

import json
import re
from datetime import datetime
from functools import cache
from uuid import UUID

from jsonschema import Draft4Validator

from tests.shared_data import SHARED

SPEC = SHARED / "xero" / "accounting-trimmed.json"
SET_BY_XERO = ("IsSupplier", "IsCustomer", "MergedToContactID")
OWN_HEADERS = {"host", "accept", "accept-encoding", "authorization", "connection", "user-agent"}

# The trimmed description has no credit notes. This is our own reading of the operation `getCreditNotes`.
CREDIT_NOTES = {
    "parameters": [{"$ref": "#/components/parameters/requiredHeader"}],
    "get": {
        "parameters": [
            {"$ref": "#/components/parameters/ifModifiedSince"},
            {"$ref": "#/components/parameters/pageSize"},
            {"$ref": "#/components/parameters/unitdp"},
            {"in": "query", "name": "where", "schema": {"type": "string"}},
            {"in": "query", "name": "order", "schema": {"type": "string"}},
            {"in": "query", "name": "page", "schema": {"type": "integer"}},
        ]
    },
}


@cache
def _spec():
    spec = json.loads(SPEC.read_text(encoding="utf-8"))
    spec["paths"]["/CreditNotes"] = CREDIT_NOTES
    for schema in spec["components"]["schemas"].values():
        if "properties" in schema:
            fields = schema["properties"].items()
            schema["properties"] = {k: v for k, v in fields if not v.get("readOnly") and k not in SET_BY_XERO}
            schema["additionalProperties"] = False
    return spec


def faults(method, path, query, headers, body):
    """Lists what is wrong with a request. `path` is what follows `/api.xro/2.0`."""
    for template, item in _spec()["paths"].items():
        match = re.fullmatch(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", template), path)
        if match and method.lower() in item:
            break
    else:
        return [f"no operation {method} {path}"]
    operation = item[method.lower()]
    given = {("header", name.lower()): value for name, value in headers.items()}
    given |= {("query", name): value for name, value in query.items()}
    given |= {("path", name): value for name, value in match.groupdict().items()}
    found = list(_parameter_faults([*item["parameters"], *operation.get("parameters", ())], given))
    if not headers.get("Authorization", "").startswith("Bearer "):
        found.append("no Authorization")
    if headers.get("Accept") != "application/json":
        found.append("no Accept: application/json")
    if len(headers.get("Idempotency-Key", "")) > 128:
        found.append("Idempotency-Key is too long")
    if method != "GET":
        found += _body_faults(operation, path, headers, body)
    return found


def _parameter_faults(parameters, given):
    for listed in parameters:
        parameter = _spec()["components"]["parameters"].get(listed.get("$ref", "").rpartition("/")[2], listed)
        place, name = parameter["in"], parameter["name"]
        value = given.pop((place, name.lower() if place == "header" else name), None)
        if value is None and parameter.get("required"):
            yield f"no {name}"
        elif value is not None and not _fits(value, parameter["schema"]):
            yield f"bad {name}"
    for place, name in given:
        if place != "header" or not (name in OWN_HEADERS or name.startswith("content-")):
            yield f"unknown {place} {name}"


def _fits(value, schema):
    if schema["type"] == "array":
        return all(_fits(part, schema["items"]) for part in value.split(","))
    if schema["type"] == "boolean":
        return value in ("true", "false")
    readers = {"integer": int, "uuid": UUID, "date-time": datetime.fromisoformat, "string": str}
    try:
        readers[schema.get("format", schema["type"])](value)
    except ValueError:
        return False
    return True


def _body_faults(operation, path, headers, body):
    content = operation["requestBody"].get("content", {}).get(headers.get("Content-Type"))
    if content is None:
        return ["a body that the stand-in does not take"]
    sent = json.loads(body)
    validator = Draft4Validator(content["schema"] | {"components": _spec()["components"]})
    found = [f"{error.json_path}: {error.validator}" for error in validator.iter_errors(sent)]
    if not found and not sent.get("Contacts"):
        return ["no Contacts"]
    if not found and path == "/Contacts" and not all(contact.get("Name") for contact in sent["Contacts"]):
        return ["no Name"]
    return found
