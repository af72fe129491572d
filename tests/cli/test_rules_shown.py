from tests.harness import a_request


def test_check_and_submit_print_the_rules_that_apply_and_show_prints_all(cli):
    request = a_request(request_id="SUP-2026-001")
    for told in (cli("check", request), cli("submit", request, "--as", "URITA")):
        assert "(POL-FIN-002):" in told.out
        assert "(POL-SEC-001):" not in told.out
        assert "Rules that do not apply: " in told.out
    assert "(POL-SEC-001): Passed." in cli("show", "SUP-2026-001").out
