"""What came in from the books. These events share one stream."""

from supplier_agent.domain.approval.events import Event


class BooksOpened(Event):
    """A company's books were read for the first time. The bills of any before it no longer count."""

    system: str
    company_id: str
    blob: str  # The suppliers that were there, as JSON: each name by its id.


class VendorsImported(Event):
    """Those suppliers have filled the register. No later one does."""

    blob: str  # As JSON: the register's id for each vendor.
    accounts_left_out: int = 0


class BillsImported(Event):
    file: str  # What the list of imports calls them.
    blob: str  # As JSON: the bills and the payees' names that changed. Each replaces the one with its id.
    rows: int  # All the bills that now count.
