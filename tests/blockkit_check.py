"""A second opinion on our blocks, from the `blockkit` package. It has no parser, so dicts are mapped to its classes."""

from blockkit import core

BY_TYPE = {
    "actions": core.Actions,
    "broadcast": core.RichBroadcastEl,
    "button": core.Button,
    "channel": core.RichChannelEl,
    "checkboxes": core.Checkboxes,
    "context": core.Context,
    "datepicker": core.DatePicker,
    "divider": core.Divider,
    "file_input": core.FileInput,
    "header": core.Header,
    "home": core.Home,
    "image": core.ImageEl,
    "input": core.Input,
    "link": core.RichLinkEl,
    "modal": core.Modal,
    "multi_static_select": core.MultiStaticSelect,
    "plain_text_input": core.PlainTextInput,
    "radio_buttons": core.RadioButtons,
    "rich_text": core.RichText,
    "rich_text_list": core.RichTextList,
    "rich_text_preformatted": core.RichTextPreformatted,
    "rich_text_quote": core.RichTextQuote,
    "rich_text_section": core.RichTextSection,
    "section": core.Section,
    "static_select": core.StaticSelect,
    "text": core.RichTextEl,
    "user": core.RichUserEl,
    "usergroup": core.RichUserGroupEl,
    "users_select": core.UsersSelect,
}
# Objects with no `type` are known by the property that holds them.
BY_PROPERTY = {
    "confirm": core.Confirm,
    "dispatch_action_config": core.DispatchActionConfig,
    "initial_option": core.Option,
    "initial_options": core.Option,
    "options": core.Option,
    "style": core.RichStyle,
}
ADDED_BY_SLACK = {"id", "hash", "team_id", "app_id", "bot_id", "state"}


def check_blocks(blocks):
    """Raises if a message's blocks are invalid."""
    core.Message(blocks=_component(list(blocks))).build()


def check_view(view):
    """Raises if a modal or Home view is invalid. Takes it as the app sends it, or as Slack echoes it."""
    _component({name: value for name, value in view.items() if name not in ADDED_BY_SLACK and value != ""}).build()


def _component(value, held_by=None):
    if isinstance(value, list):
        return [_component(item, held_by) for item in value]
    if not isinstance(value, dict):
        return value
    kind = value.get("type")
    if kind in ("plain_text", "mrkdwn"):
        return core.Text(**value)
    properties = {name: _component(item, name) for name, item in value.items() if name != "type"}
    return (BY_TYPE[kind] if kind else BY_PROPERTY[held_by])(**properties)
