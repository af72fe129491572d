"""Copies a shipped pack for a company, in that company's currency."""

import re
import shutil
from pathlib import Path

from supplier_agent.domain.form.currency import USD
from supplier_agent.files.assets import asset

_BEFORE_A_FIGURE = re.compile(r"(?<!cover of at least )(?:\bUSD |\$)(?=\d)")  # Insurance is read in dollars.
_DOLLAR_FACT = re.compile(r"\b(annual_spend|supplier_total|total_contract_value)_usd\b")


def copy_pack(name: str, folder: Path, currency: str) -> None:
    """Writes the pack to `folder`. Its prose, rules and cases keep their figures, and take the currency."""
    shutil.copytree(asset("policies") / name, folder, copy_function=shutil.copyfile)
    if currency == USD:
        return
    for path in filter(Path.is_file, folder.rglob("*")):
        text = path.read_text(encoding="utf-8").replace('"annual_spend_usd":', '"spend":')
        text = _DOLLAR_FACT.sub(r"\1", _BEFORE_A_FIGURE.sub(f"{currency} ", text))
        if path.name == "rules.toml":
            text = text.replace(
                "\n\n", f'\n\ncurrency = "{currency}"  # Of thresholds, bare amounts and totals.\n\n', 1
            )
        path.write_text(text, encoding="utf-8")
