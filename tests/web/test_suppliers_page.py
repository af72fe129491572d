"""The dashboard's register, renewals, suspensions and delegations."""

import re

from tests.harness import in_days
from tests.register.test_renewals import HEADER, decide, load, submit
from tests.web.test_dashboard import signed_in


def listed(page):
    return set(re.findall(r"<strong>(\w+ \d+ Works)</strong>", page.text))


def test_renewals_and_the_register_are_paged_and_acted_on(office):
    run = office.open()
    secret = decide(run, submit(run, confidential=True))
    late = "".join(f"Late {n} Works,,900,{in_days(5)},30\n" for n in range(27))
    load(run, f"{HEADER}{late}Soon 1 Works,RITA@Example.com,900,{in_days(80)},30\n")
    office.start()
    (ada, as_ada), (rita, as_rita) = (signed_in(office.run, office.url, who) for who in ("UADA", "URITA"))

    assert "Soon 1 Works" in ada.get("/suppliers").text.partition("Overdue")[0]
    pages = [ada.get("/renewals", params={"overdue": 1, "skip": skip}) for skip in (0, 25)]
    assert [len(listed(page)) for page in pages] == [25, 2]
    assert listed(rita.get("/renewals?overdue=1")) == set()
    first = ada.get("/suppliers?q=late")
    following = re.search(r'rel="next" href="/dashboard(.+?)"', first.text)[1].replace("&amp;", "&")
    assert [len(listed(page)) for page in (first, ada.get(following))] == [25, 2]
    assert listed(ada.get("/suppliers?q=rita")) == {"Soon 1 Works"}
    assert [secret.id in ada.get("/", params={"q": name}).text for name in ("rita", "omar")] == [True, False]

    unowned, own = (re.search(r"supersedes=(IMP-\w+)", page.text)[1] for page in (pages[0], rita.get("/renewals")))
    assert [web.get(f"/new?supersedes={unowned}").status_code for web in (ada, rita)] == [200, 403]
    assert re.search(r'value="yes"[^>]*name="confidential"[^>]* checked', rita.get(f"/new?supersedes={secret.id}").text)
    decline = as_rita | {"do": "decline_renewal"}
    assert rita.post("/renewals", data=decline | {"id": unowned}).status_code == 403
    assert f"notice by {in_days(50)}" in rita.post("/renewals", data=decline | {"id": own}).text
    assert listed(rita.get("/renewals")) == set()
    assert re.findall(r"supersedes=(IMP-\w+)", rita.get("/suppliers?q=soon").text) == [own]  # To change her mind.
    assert "supersedes=" not in rita.get("/suppliers?q=late").text
    assert "marked not to renew" in ada.post("/renewals", data=decline | as_ada | {"id": secret.id}).text

    suspend = {"name": "Soon 1 Works", "reason": "An inquiry."}
    assert rita.post("/suspension", data=as_rita | suspend).status_code == 403
    assert "Give a reason" in ada.post("/suspension", data=as_ada | suspend | {"reason": " "}).text
    assert "Soon 1 Works is suspended" in ada.post("/suspension", data=as_ada | suspend).text
    assert "Soon 1 Works is not suspended" in ada.post("/suspension?lift=1", data=as_ada | suspend).text

    away = as_ada | {"to": "rita@example.com", "first": "", "last": in_days(3)}
    refused = ada.post("/away", data=away | {"last": in_days(-3)})
    assert (refused.status_code, "rita@example.com" in refused.text) == (400, True)
    assert ada.post("/away", data=away).status_code == 303
    assert "Rita stands in for you" in ada.get("/away").text
    assert f"to {in_days(3)}, and named you" in office.told(office.rita, "named as a delegate").text
    assert "named you to decide in their place" in rita.get("/notices").text
    ada.post("/back", data=as_ada)
    assert "stands in for you" not in ada.get("/away").text


def test_the_terminal_links_to_the_port_on_which_the_bot_listens(bot, cli):
    link = cli("dashboard", "--as", "URITA", "--json", DATA_DIR=bot.env["DATA_DIR"]).json["url"]
    assert link.startswith(f"{bot.url}/dashboard/enter/")
