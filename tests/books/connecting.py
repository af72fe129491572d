"""Connects a Runtime to a stand-in, as `books connect` would."""

from supplier_bot.books.oauth import Grant
from supplier_bot.books.systems import Company

CLIENT_ID, CLIENT_SECRET = "client-id", "client-secret"


def books_settings(system, url):
    return {"BOOKS": system, "BOOKS_URL": url, "BOOKS_CLIENT_ID": CLIENT_ID, "BOOKS_CLIENT_SECRET": CLIENT_SECRET}


def connect(run, company_id, access, refresh="", seconds=0, name="Example Ltd"):
    """Stores tokens that the stand-in takes, and returns the client. With no `seconds`, only a 401 renews them."""
    held = run.books_connection
    with run.database.write() as connection:
        held.keep(connection, Company(company_id, name), Grant(access, refresh, seconds))
    return run.books
