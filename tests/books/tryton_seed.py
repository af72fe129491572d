"""Runs in Tryton's own environment, never in ours. It makes the database `erp`: a company, its accounts and a key."""

import gc
import sys
from datetime import date

gc.disable()  # Loading the modules makes many objects and little garbage.

from proteus import Model, config  # noqa: E402
from trytond import backend  # noqa: E402
from trytond.pool import Pool  # noqa: E402

database = backend.Database("erp").connect()
database.init()
Pool("erp").init(update=["bank", "account_invoice"], lang=["en"], activatedeps=True)

from trytond.modules.account.tests.tools import create_chart, create_fiscalyear  # noqa: E402
from trytond.modules.account_invoice.tests.tools import set_fiscalyear_invoice_sequences  # noqa: E402
from trytond.modules.company.tests.tools import create_company  # noqa: E402
from trytond.transaction import Transaction  # noqa: E402

with Transaction().start("erp", 0):
    pool = Pool()
    User = pool.get("res.user")
    (admin,) = User.search([("login", "=", "admin")]) or User.create([{"login": "admin", "administrator": True}])
    pool.get("res.user.application").create([{"user": admin.id, "application": "rest", "key": sys.argv[1]}])

config.set_trytond("sqlite:///erp")
ours = Model.get("party.party")(name="Example Works")
ours.save()
create_company(ours, "USD")
create_chart()

# One long period, so that a cached database takes a bill of any day.
start, end = date(2020, 1, 1), date(2099, 12, 31)
year = set_fiscalyear_invoice_sequences(create_fiscalyear(today=(start, end)))
year.save()
Model.get("account.period")(name="Always", fiscalyear=year, start_date=start, end_date=end).save()
