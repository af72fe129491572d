"""`.env` as people write it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from supplier_bot.settings import parse_settings


@pytest.mark.parametrize("rest", ["dev@example.com", "U012AB3CD"])
def test_a_value_that_runs_on_to_the_next_line_is_named(cli, rest):
    Path(".env").write_text(f"GROUP_LEGAL=dana@example.com,\n  {rest}\n")
    assert ".env, line 2 cannot be read" in cli("doctor").err


def test_an_address_pasted_with_its_name_counts():
    pasted = 'Dana Ek <dana@example.com>; "Rao, Dev" <dev@example.com>, kim@example.com Lee <lee@example.com>'
    people = ("dana@example.com", "dev@example.com", "kim@example.com", "lee@example.com")
    assert parse_settings({"GROUP_DIRECTORS": pasted}).groups == {"directors": people}


def test_doctor_names_repeated_and_misspelt_keys_and_no_other_programs(cli):
    Path(".env").write_text("PORT=1\nPORT=2\nLOCAL_ONLY_MODE=true\nDATABASE_URI=x\nPOSTGRES_PASSWORD=y\n")
    result = cli("doctor")
    named = ("PORT on lines 1 and 2", "mean LOCAL_ONLY?", "mean DATABASE_URL?", "POSTGRES_PASSWORD")
    assert (result.code, [words in result.out for words in named]) == (1, [True, True, True, False])


def test_a_proxy_a_certificate_and_a_workspace_reach_the_libraries(tmp_path):
    (tmp_path / "ca.pem").touch()
    (tmp_path / ".env").write_text("SSL_CERT_FILE=ca.pem\nHTTPS_PROXY=http://127.0.0.1:1\nLANGSMITH_WORKSPACE_ID=w1\n")
    script = """import ssl, urllib.request as web, langsmith.utils
from supplier_bot.settings import load_settings
load_settings()
print(ssl.get_default_verify_paths().cafile, web.getproxies()["https"], langsmith.utils.get_workspace_id(None))"""
    env = {name: value for name, value in os.environ.items() if name.upper() not in ("SSL_CERT_FILE", "HTTPS_PROXY")}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=env, text=True)
    assert printed.split() == ["ca.pem", "http://127.0.0.1:1", "w1"]
