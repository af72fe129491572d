"""The files that an admin sets the bot up from."""

import json
import re

import pytest
import yaml
from jsonschema import Draft7Validator

from supplier_agent.files.assets import asset
from supplier_bot.settings import Settings
from tests.shared_data import SHARED, needs_shared

MANIFEST = yaml.safe_load(asset("manifest.yml").read_bytes())
# One field, `groups`, holds every GROUP_<NAME>. These four mean something to the bot whatever the rules say.
GROUPS = {"GROUP_DIRECTORS", "GROUP_REVIEWERS", "GROUP_ADMINS", "GROUP_AUDITORS", "GROUP_PAYABLES"}
SETTINGS = {name.upper() for name in Settings.model_fields if name != "groups"} | GROUPS


def text_of(name):
    return asset(name).read_text(encoding="utf-8")


def schema_faults(manifest):
    schema = json.loads((SHARED / "slack" / "manifest.schema.1.0.0.json").read_bytes())
    return [fault.message for fault in Draft7Validator(schema).iter_errors(manifest)]


@needs_shared
def test_the_manifest_fits_slacks_schema():
    assert schema_faults(MANIFEST) == []
    assert schema_faults(MANIFEST | {"settings": {"socket_mode": True}}) != []


@needs_shared
def test_the_documented_changes_for_http_fit_slacks_schema():
    changes = yaml.safe_load(re.search(r"```yaml\n(.*?)```", text_of("docs/reference/formats.md"), re.DOTALL)[1])
    manifest = MANIFEST | {section: MANIFEST[section] | keys for section, keys in changes.items()}

    assert manifest["settings"]["socket_mode_enabled"] is False
    assert schema_faults(manifest) == []


def test_the_docs_give_a_reason_for_every_scope():
    scopes = MANIFEST["oauth_config"]["scopes"]["bot"]

    assert [scope for scope in scopes if f"`{scope}`" not in text_of("docs/reference/formats.md")] == []


@pytest.mark.parametrize(
    ("file", "entry"), [(".env.example", r"^(?:# )?([A-Z_]+)="), ("docs/reference/settings.md", r"^\| `([A-Z_]+)` \|")]
)
def test_every_setting_is_listed_and_no_other(file, entry):
    assert set(re.findall(entry, text_of(file), re.MULTILINE)) == SETTINGS
