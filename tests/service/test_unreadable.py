"""Nobody learns anything of a request that they may not read, whatever they try on it."""

import pytest

from supplier_agent.domain.approval.actions import ACTIONS, Approve
from supplier_agent.domain.approval.events import Refused
from supplier_agent.domain.approval.offers import trial
from supplier_agent.domain.approval.people import Caller
from supplier_agent.service.uploads import Upload
from supplier_agent.text.errors import Denied
from tests.harness import a_request

RITA, OMAR = Caller("URITA", "terminal"), Caller("UOMAR", "terminal")


def test_every_action_answers_for_an_unreadable_request_as_for_an_unknown_one(office):
    run = office.open()
    service = run.service
    for request_id, confidential in (("R-1", True), ("R-2", False)):
        service.submit(a_request(request_id=request_id, confidential=confidential), RITA)
        run.finish(request_id)
    secret, public = map(service.queries.case, ("R-1", "R-2"))

    def answers(request_id, shown):
        commands = [trial(action, shown, office.clock().date()) for action in ACTIONS.values()]
        attempts = [(way, command) for way in (service.execute, service.precheck) for command in commands]
        attempts += [(service.amend, {}), (service.attach_signed, Upload("signed.txt", b"Signed."))]
        found = []
        for way, given in attempts:
            with pytest.raises(Denied) as denial:
                way(request_id, given, OMAR)
            found.append(str(denial.value).replace(request_id, "ID"))
        with pytest.raises(Denied) as denial:
            service.decline_renewal(request_id, OMAR)
        return [*found, str(denial.value).replace(request_id, "ID")]

    unknown = service.queries.find("R-9")
    assert answers("R-1", secret) == answers("R-2", unknown) == answers("R-9", unknown)
    assert service.queries.case("R-1").all_of(Refused)[0] == Refused(command="approve", reason="not_entitled")
    assert service.execute("R-2", Approve(public.digest), OMAR).refusal == "not_entitled"
