"""Commands for the accounting system. Each module adds its own to the group."""

from importlib import import_module

from supplier_bot.cli.books.group import app as app

for module in ("connect", "sync", "alarms"):
    import_module(f"{__name__}.{module}")
