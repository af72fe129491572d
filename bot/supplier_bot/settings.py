"""Settings, from the environment and `.env`. No other module reads either."""

import base64
import io
import os
import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from dotenv import dotenv_values
from dotenv.parser import parse_stream
from platformdirs import user_cache_path
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from supplier_agent.files.assets import asset
from supplier_agent.files.decoding import decode
from supplier_agent.model.metering import Price
from supplier_agent.text.errors import SetupError
from supplier_bot.mail.server import MailServer, parse_sender, parse_server


def _web_address(value: str) -> str:
    if not re.match(r"https?://[^/\s]", value):
        raise ValueError("it must begin with https:// or http://")
    return value


def _prices(value: str) -> dict[str, Price]:
    entries = [re.fullmatch(r"([^\s=]+) ?= ?([\d.]+) ?/ ?([\d.]+)", each.strip()) for each in value.split(",")]
    if not all(entries):
        raise ValueError("write MODEL=IN/OUT in dollars for a million tokens, such as my-model=0.30/2.50")
    return {entry[1]: Price(float(entry[2]), float(entry[3])) for entry in entries if entry}


def _webhook_key(value: str) -> bytes:
    if not (found := re.fullmatch(r"(?:whsec_)?([A-Za-z0-9+/]{32,})=*", value)):
        raise ValueError("give 24 or more random bytes in base64, such as from `openssl rand -base64 32`")
    return base64.b64decode(f"{found[1]}==")


def _list_names(value: str) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(re.findall(r"[^\s,;]+", value.lower())))
    if not names or not set(names) <= set(SANCTIONS_LISTS):
        raise ValueError(f"name one or more of {', '.join(SANCTIONS_LISTS)}, with commas between them")
    return names


MAX_ENV_BYTES = 100_000
# Libraries read these from the environment, so `.env` passes them on.
FOR_LIBRARIES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "LANGSMITH_WORKSPACE_ID")
SANCTIONS_LISTS = ("ofac", "un", "csl", "eu", "uk")
Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
Url = Annotated[str, AfterValidator(_web_address)]
Secret = Annotated[str | None, Field(repr=False)]
Lower = BeforeValidator(str.lower)


class Settings(BaseModel):
    """Each field is the setting of the same name in upper case. Its docstring is its entry in the manual."""

    model_config = ConfigDict(frozen=True)

    data_dir: Folder = Field(default_factory=lambda: Path.cwd() / "data")
    """Holds the ledger, its key, the checkpoints and the search index. Default: `data`."""
    policy_dir: Folder = Field(default_factory=lambda: asset("policies") / "starter")
    """The policy pack; `init` sets it to `policies`. Default: the starter pack."""
    database_url: Secret = None
    """PostgreSQL in place of SQLite. Needs the extra `postgres` and `LEDGER_SIGNING_KEY`."""
    ledger_signing_key: Secret = None
    """32 bytes in base64 or hex; change it only by `rotate-key`. Default: `signing.key`, made in `DATA_DIR`."""
    vault_key: Secret = None
    """Likewise, for bank details and tokens. Default: `vault.key`, made on first use; with `DATABASE_URL`, none."""

    slack_bot_token: Secret = None
    """The app's `xoxb-` token."""
    slack_app_token: Secret = None
    """An `xapp-` token, for Socket Mode. Slack needs this or the signing secret."""
    slack_signing_secret: Secret = None
    """For signed HTTP, which is used when there is no app token."""
    slack_api_url: Url = "https://slack.com/api/"
    """A proxy or stand-in for Slack."""
    slack_manager_field: str | None = None
    """The label of the profile field that names a manager, such as `Manager`. Not if people can edit their own."""
    slack_post_interval: Annotated[float, Field(ge=0, le=60)] = 1.0
    """Seconds between posts to one channel, from 0 to 60."""
    approval_channel: str | None = None
    """The name, id or link of the channel for cards. Slack needs it."""
    groups: dict[str, tuple[str, ...]] = {}
    """The members of each `GROUP_<NAME>`."""

    rate_limit_per_minute: Annotated[int, Field(ge=1)] = 600
    """Commands, clicks, forms and API calls that one person may send to one process."""
    listen_host: str = "127.0.0.1"
    """The address that `serve` listens on."""
    port: Annotated[int, Field(ge=0, le=65535)] = 3000
    """Its port; 0 takes any free one."""
    public_url: Url | None = None
    """Where people reach the bot; links begin with it. Default: the address that it listens on, or loopback."""

    smtp_url: Annotated[MailServer | None, BeforeValidator(parse_server), Field(repr=False)] = None
    """The mail server: `smtp://user:password@host:587`."""
    mail_from: Annotated[str, AfterValidator(parse_sender)] | None = None
    """The sender. Suppliers see its name as the company's."""

    webhook_url: Annotated[Url | None, Field(repr=False)] = None
    """Where each outcome is announced."""
    webhook_secret: Annotated[bytes | None, BeforeValidator(_webhook_key), Field(repr=False)] = None
    """Signs the announcements: 24 or more bytes in base64, with or without `whsec_`."""

    local_only: bool = False
    """Switches off Gemini, Tavily, LangSmith and the registers, whatever keys are set."""
    gemini_api_key: Secret = None
    """Switches on Gemini. **Google may read, and train on, what a free key sends**: use a paid one."""
    gemini_model: str = "gemini-3.8-flash"
    """The model that advises and answers."""
    gemini_fallback_model: str | None = None
    """A model to ask when the first gives no answer."""
    gemini_deadline: Annotated[float, Field(gt=0, le=600)] = 30.0
    """Seconds for one step or batch of embeddings, with retries and fallback; up to 600."""
    gemini_daily_cap_usd: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 5.0
    """The most to spend in one UTC day; 0 allows no call."""
    gemini_prices: Annotated[dict[str, Price], BeforeValidator(_prices)] = {}
    """Dollars for a million tokens in and out: `one=0.30/2.50,other=1/5`. Default: built-in list prices."""
    google_gemini_base_url: Url | None = None
    """A proxy or stand-in for Gemini."""
    embeddings: Annotated[Literal["auto", "local", "off"], Lower] = "auto"
    """`auto`: `gemini-embedding-2` if there is a key, else local. `local`: MiniLM. `off`: search by words only."""
    model_cache_dir: Folder = Field(default_factory=lambda: user_cache_path("supplier-bot") / "models")
    """Where MiniLM is downloaded to. Default: `supplier-bot/models` in the user's cache folder."""

    tavily_api_key: Secret = None
    """Switches on web research, which also needs `GEMINI_API_KEY`."""
    tavily_base_url: Url | None = None
    """A proxy or stand-in for Tavily."""

    renewal_warning_days: Annotated[int, Field(ge=1, le=365)] = 30
    """Days before a deadline at which its owner is warned, from 1 to 365."""

    rates_update_hours: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 0.0
    """Hours between fetches of the ECB's rates; 0 makes none."""
    rates_url: Url = "https://www.ecb.europa.eu/stats/eurofxref/eurofxref-daily.xml"
    """A mirror of the ECB's `eurofxref-daily.xml`."""
    sanctions_max_age_days: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 14.0
    """Days after its last load or update at which a list is stale."""
    sanctions_update_hours: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 0.0
    """Hours between updates of the lists; 0 makes none."""
    sanctions_lists: Annotated[tuple[str, ...], BeforeValidator(_list_names)] = SANCTIONS_LISTS
    """The lists that an update downloads."""
    sanctions_ofac_url: Url = "https://sanctionslistservice.ofac.treas.gov/api/PublicationPreview/exports/"
    """A mirror of OFAC's folder of CSV files."""
    sanctions_un_url: Url = "https://scsanctions.un.org/resources/xml/en/consolidated.xml"
    """A mirror of the UN's XML file."""
    sanctions_csl_url: Url = "https://data.trade.gov/downloadable_consolidated_screening_list/v1/consolidated.csv"
    """A mirror of the US CSL's CSV file."""
    sanctions_eu_url: Url = (
        "https://webgate.ec.europa.eu/fsd/fsf/public/files/xmlFullSanctionsList_1_1/content?token=dG9rZW4tMjAxNw"
    )
    """A mirror of the EU's XML file."""
    sanctions_uk_url: Url = "https://sanctionslist.fcdo.gov.uk/docs/UK-Sanctions-List.csv"
    """A mirror of the UK's CSV file."""

    check_registers: bool = False
    """Checks the VAT and register numbers in suppliers' details with VIES and GLEIF."""
    companies_house_api_key: Secret = None
    """Checks British suppliers with Companies House. The key is free."""
    vies_url: Url = "https://ec.europa.eu/taxation_customs/vies/rest-api"
    """A proxy or stand-in for VIES."""
    gleif_url: Url = "https://api.gleif.org/api/v1"
    """A proxy or stand-in for GLEIF."""
    companies_house_url: Url = "https://api.company-information.service.gov.uk"
    """A proxy or stand-in for Companies House."""

    books: Annotated[Literal["xero", "quickbooks", "quickbooks-sandbox", "tryton"] | None, Lower] = None
    """The [accounting system](../books.md): `xero`, `quickbooks`, `quickbooks-sandbox` or `tryton`."""
    books_url: Url | None = None
    """Tryton's address with its database. For the others, a proxy or stand-in, for consent and tokens too."""
    books_client_id: str | None = None
    """The id of your app at Xero or Intuit."""
    books_client_secret: Secret = None
    """Its secret."""

    langsmith_tracing: bool = False
    """Sends a trace of each run of the graph."""
    langsmith_api_key: Secret = None
    """LangSmith's key."""
    langsmith_endpoint: Url | None = None
    """Another region, a proxy or a stand-in."""
    langsmith_project: str = "supplier-bot"
    """The project that gets the traces."""
    langsmith_show_text: bool = False
    """Includes supplier text, prompts and answers in traces."""

    @model_validator(mode="after")
    def _keep_text_local(self) -> Self:
        """Drops the keys of outside services, so that no other code has to remember LOCAL_ONLY."""
        if self.local_only:
            vars(self).update(gemini_api_key=None, tavily_api_key=None, langsmith_api_key=None, langsmith_tracing=False)
            vars(self).update(check_registers=False, companies_house_api_key=None)
        return self

    @property
    def sanctions_addresses(self) -> dict[str, str]:
        return {name: getattr(self, f"sanctions_{name}_url") for name in self.sanctions_lists}

    @property
    def uses_slack(self) -> bool:
        return bool(self.slack_bot_token or self.slack_app_token or self.slack_signing_secret or self.approval_channel)

    def serve_faults(self) -> list[str]:
        """Lists what `serve` still lacks."""
        needs = {
            "SLACK_BOT_TOKEN is not set. Copy it (xoxb-…) from the app's OAuth & Permissions.": self.slack_bot_token,
            "Neither SLACK_APP_TOKEN (xapp-…, for Socket Mode) nor SLACK_SIGNING_SECRET (for HTTP) is set. "
            "Both are on the app's Basic Information page.": self.slack_app_token or self.slack_signing_secret,
            "APPROVAL_CHANNEL is not set. Give the name or id of the channel for cards.": self.approval_channel,
        }
        faults = [fault for fault, value in needs.items() if self.uses_slack and not value]
        if bool(self.smtp_url) != bool(self.mail_from):
            faults.append("Mail needs both SMTP_URL and MAIL_FROM. Set the other, or neither.")
        if self.webhook_url and not self.webhook_secret:
            faults.append("WEBHOOK_URL needs WEBHOOK_SECRET. Make one with `openssl rand -base64 32`.")
        if "directors" not in self.groups:
            faults.append("GROUP_DIRECTORS is not set. List the directors' mail addresses, user ids or user group.")
        return faults


def address(host: str, port: int) -> str:
    """Returns where a browser on this machine reaches a listener. "Every interface" is no address for a link."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def parse_settings(variables: Mapping[str, str | None]) -> Settings:
    """Makes settings of variables. An empty value counts as not set."""
    given = {name.lower(): value.strip() for name, value in variables.items() if value and value.strip()}
    values: dict[str, Any] = {name: value for name, value in given.items() if name in Settings.model_fields}
    groups = {
        name.removeprefix("group_"): _members(value) for name, value in given.items() if name.startswith("group_")
    }
    values["groups"] = {name: members for name, members in groups.items() if members}
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        faults = [f"{str(e['loc'][0]).upper()}: {e['msg'].removeprefix('Value error, ')}" for e in error.errors()]
        raise SetupError(f"{'; '.join(faults)}. Correct it in .env or the environment.") from None


def _members(value: str) -> tuple[str, ...]:
    # A pasted mention, <@U123|dana> or <!subteam^S123|@finance>, stands for its id.
    value = re.sub(r"<(?:@|!subteam\^)(\w+)[^>]*>", r" \1 ", value)
    # So does an address with its name, as a mail program copies it.
    value = re.sub(r'(?<![^\s,;])(?:"[^"]*"\s*|[^,;<>"@]{0,100})<([^<>@\s]+@[^<>\s]+)>', r" \1 ", value)
    members = re.findall(r"""[^\s,;\[\]"]+""", value)
    return tuple(m.upper() if re.fullmatch(r"(?i)[uws]\d[a-z0-9]{7,}", m) else m.strip("'") for m in members)


def _env_text() -> str:
    file = Path(".env")
    if not file.is_file():
        return ""
    if file.stat().st_size > MAX_ENV_BYTES:
        raise SetupError(f"{file} is larger than the limit of {MAX_ENV_BYTES:,} bytes. Keep only settings in it.")
    return decode(file.read_bytes(), str(file))


def _names_in(text: str) -> Iterator[tuple[int, str]]:
    """Yields each line's number and name. One that cannot be read is an error: it may name a group."""
    for entry in parse_stream(io.StringIO(text)):
        written, name = entry.original.string, (entry.key or "").upper()
        line = entry.original.line + written.removesuffix(written.lstrip()).count("\n")
        if entry.error or (name and entry.value is None and not _is_known(name)):
            raise SetupError(f".env, line {line} cannot be read. Write NAME=value on one line, and close any quotes.")
        if name:
            yield line, name


def _is_known(name: str) -> bool:
    return name.lower() in Settings.model_fields or name in FOR_LIBRARIES or bool(re.fullmatch(r"GROUP_\w+", name))


def env_slips() -> Iterator[str]:
    """Names each line of `.env` that does not do what it seems to. Other programs' settings are left alone."""
    seen: dict[str, int] = {}
    known = [*(name.upper() for name in Settings.model_fields if name != "groups"), *FOR_LIBRARIES]
    for line, name in _names_in(_env_text()):
        if name in seen:
            yield f".env sets {name} on lines {seen[name]} and {line}, and only the last counts. Join them."
        elif not _is_known(name) and (
            meant := get_close_matches(name, [*known, "GROUP_DIRECTORS", "GROUP_ADMINS"], 1, 0.8)
        ):
            yield f".env, line {line}: {name} is no setting, and does nothing. Did you mean {meant[0]}?"
        seen[name] = line


def load_settings() -> Settings:
    """Reads the environment, which wins, and `.env` in the current folder."""
    text = _env_text()
    names = {name for _, name in _names_in(text)}
    saved = {
        name.upper(): (value or "").strip("“”‘’") for name, value in dotenv_values(stream=io.StringIO(text)).items()
    }
    for name in names.intersection(FOR_LIBRARIES):
        if saved[name] and name.lower() not in os.environ:
            os.environ.setdefault(name, saved[name])
    if "SSL_CERT_FILE" in os.environ:  # LangSmith's and Tavily's clients know it by another name.
        os.environ.setdefault("REQUESTS_CA_BUNDLE", os.environ["SSL_CERT_FILE"])
    return parse_settings(saved | dict(os.environ))
