"""Someone in the workspace, who can do what Slack's client lets a person do."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from supplier_bot.sandbox import forms, payloads, posting, views
from supplier_bot.sandbox.delivery import Ack, Courier
from supplier_bot.sandbox.errors import Breach, NotOnScreen
from supplier_bot.sandbox.files import File, Picked
from supplier_bot.sandbox.screens import Message, Modal, buttons_in
from supplier_bot.sandbox.shapes import Json
from supplier_bot.sandbox.text import escape
from supplier_bot.sandbox.workspace import BOT_USER_ID, CHANNEL_ID, User, Workspace


class Person:
    def __init__(self, workspace: Workspace, courier: Courier, user: User) -> None:
        self.id = user.id
        self.name = user.name
        self._user = user
        self._workspace = workspace
        self._courier = courier
        with workspace.lock:
            self._screen = workspace.screens[user.id]
            self._dm = workspace.dm(user.id)

    def __repr__(self) -> str:
        return f"Person({self.id!r}, {self.name!r})"

    @property
    def dm_channel(self) -> str:
        return self._dm.id

    @property
    def open_modal(self) -> Modal | None:
        return next(reversed(self._screen.modals), None)

    @property
    def home(self) -> Modal | None:
        return self._screen.home

    def modal(self, timeout: float = 20) -> Modal:
        return self._workspace.wait(lambda: self.open_modal, timeout)

    def private(self) -> list[Message]:
        with self._workspace.lock:
            shown = (self._workspace.channels[channel].get(ts) for channel, ts in self._screen.ephemerals)
            return [message for message in shown if message]

    def dms(self) -> list[Message]:
        return list(self._dm.timeline())

    def command(self, text: str = "", *, name: str = "/supplier-request", channel: str = CHANNEL_ID) -> Ack:
        workspace, where = self._workspace, self._workspace.channel(channel)
        if name not in workspace.manifest.commands or "commands" not in workspace.manifest.scopes:
            raise NotOnScreen(f"{name} is not a command in this workspace.")
        self._leave_modals()
        ack = self._courier.deliver("slash_commands", payloads.command(workspace, self._user, where, name, text))
        if ack.body:
            with self._applying(f"the acknowledgement of {name}"):
                posting.answer(workspace, where, self.id, ack.body)
        return ack

    def click(self, surface: Message | Modal, label: str) -> Ack:
        """Clicks the button with that label, and accepts its confirmation dialog if it has one."""
        for button in buttons_in(surface.blocks):
            if button["text"]["text"] == label:
                return self.press(surface, button)
        raise NotOnScreen(f"There is no button {label!r}. The buttons are {surface.buttons}.")

    def press(self, surface: Message | Modal, button: Json) -> Ack:
        """Clicks one of `buttons_in(surface.blocks)`, for when labels repeat."""
        if button not in buttons_in(surface.blocks):
            raise NotOnScreen("That button is no longer there.")
        if isinstance(surface, Message):
            if surface.only_for not in (None, self.id):
                raise NotOnScreen(f"{self.name} cannot see that message.")
            self._leave_modals()
        else:
            surface = self._as_filled(surface)
        return self._courier.deliver("interactive", payloads.click(self._workspace, self._user, surface, button))

    def enter(self, values: Mapping[str, forms.Value]) -> None:
        """Fills inputs of the open modal without submitting it. The app hears of a change to one that dispatches."""
        modal = self.modal()
        with self._workspace.lock:
            before = modal.values | self._screen.typed.get(modal.id, {})
            forms.client_errors(modal.view, before | dict(values))  # Raises for an input that is not there.
            changed = {key: value for key, value in values.items() if (value or None) != (before[key] or None)}
            self._screen.typed.setdefault(modal.id, {}).update(changed)
        for block in modal.blocks:
            if block.get("dispatch_action") and block["block_id"] in changed:
                payload = payloads.entry(self._workspace, self._user, self._as_filled(modal), block["block_id"])
                self._courier.deliver("interactive", payload)

    def _as_filled(self, modal: Modal) -> Modal:
        filled = modal.values | self._screen.typed.get(modal.id, {})
        return Modal(modal.view | {"state": forms.state(modal.view, filled, self._upload)})

    def shortcut(self, message: Message, name: str) -> Ack:
        """Chooses one of the app's shortcuts from a message's menu."""
        manifest = self._workspace.manifest
        if name not in manifest.shortcuts or "commands" not in manifest.scopes or message.only_for:
            raise NotOnScreen(f"That message has no shortcut {name!r}.")
        self._leave_modals()
        payload = payloads.shortcut(self._workspace, self._user, message, manifest.shortcuts[name])
        return self._courier.deliver("interactive", payload)

    def submit(self, values: Mapping[str, forms.Value] | None = None) -> Ack:
        """Submits the open modal. What the client itself refuses comes back as `errors`, and never reaches the app."""
        modal = self.modal()
        if "submit" not in modal.view:
            raise NotOnScreen(f"{modal.title!r} has no submit button.")
        typed = {**self._screen.typed.get(modal.id, {}), **(values or {})}
        filled = modal.values | typed
        errors, state = forms.client_errors(modal.view, filled), forms.state(modal.view, filled, self._upload)
        self._screen.typed[modal.id] = typed
        if errors:
            return Ack({"response_action": "errors", "errors": errors}, 0.0)
        ack = self._courier.deliver("interactive", payloads.submission(self._workspace, self._user, modal, state))
        with self._applying("the acknowledgement of view_submission"):
            views.apply_response_action(self._screen, modal, ack.body, self._workspace.manifest.scopes)
        return ack

    def dismiss(self) -> None:
        if (modal := self.open_modal) is None:
            raise NotOnScreen(f"{self.name} has no modal open.")
        cleared = bool(modal.view.get("clear_on_close"))
        with self._workspace.changing():
            views.show(self._screen, [] if cleared else self._screen.modals[:-1])
        if modal.view.get("notify_on_close"):
            closed = payloads.interaction(self._workspace, self._user, "view_closed")
            self._courier.deliver("interactive", closed | {"view": modal.view, "is_cleared": cleared})

    def say(
        self, text: str, *, channel: str = CHANNEL_ID, thread_ts: str | None = None, files: Sequence[Picked] = ()
    ) -> Message:
        """Writes a message. A mention of the bot stays live; everything else is escaped."""
        workspace, where = self._workspace, self._workspace.channel(channel)
        mention = f"<@{BOT_USER_ID}>"
        written = mention.join(escape(part) for part in text.split(mention))
        shared = tuple(File(*picked, user=self.id) for picked in files)
        with workspace.changing():
            workspace.files.update({file.id: file for file in shared})
            message = Message(channel, workspace.next_ts(), self.id, written, thread_ts=thread_ts, shared=shared)
            workspace.add(message)
        event = workspace.message_json(message) | {"channel": channel}
        if shared:
            event["subtype"] = "file_share"
        if where.dm_with:
            self._courier.announce("message.im", event | {"channel_type": "im"})
        elif where.has_bot:
            self._courier.announce("message.channels", event | {"channel_type": "channel"})
            if mention in text:
                self._courier.announce("app_mention", event | {"type": "app_mention"})
        return message

    def open_home(self) -> None:
        event = {"type": "app_home_opened", "user": self.id, "channel": self._dm.id, "tab": "home"}
        self._courier.announce("app_home_opened", event)

    def _upload(self, picked: Picked) -> Json:
        file = File(*picked, user=self.id)
        with self._workspace.changing():
            self._workspace.files[file.id] = file
        return file.describe(self._workspace.url)

    def _leave_modals(self) -> None:
        """Closes every modal, since nobody reaches the channel from behind one."""
        with self._workspace.lock:
            views.show(self._screen, [])

    @contextmanager
    def _applying(self, source: str) -> Iterator[None]:
        """Reports a malformed acknowledgement as a violation, since Slack has no way to tell the app."""
        with self._workspace.changing():
            try:
                yield
            except Breach as breach:
                self._workspace.report(f"{source}: {breach}")
