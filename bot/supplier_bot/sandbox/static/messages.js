// A list of messages, in the channel or in a thread.

import { drawBlock } from "./blocks.js";
import { el, reconcile } from "./dom.js";
import { mrkdwn, names } from "./text.js";

const NEAR_THE_END = 80;

function byline(message) {
  const time = new Date(message.ts * 1000).toLocaleTimeString([], { timeStyle: "short" });
  const tag = message.bot_id && el("span", { class: "tag" }, "App");
  return el("p", { class: "byline" }, el("strong", {}, names[message.user]), tag, el("time", {}, time));
}

function avatar(message) {
  const initials = names[message.user].split(/\s+/, 2).map((word) => [...word][0]);
  return el("div", { class: `avatar ${message.bot_id ? "bot" : ""}`, "aria-hidden": "true" }, initials);
}

function fileLink({ id, name, size }) {
  const link = el("a", { href: `/ui/files/${id}`, download: name }, name);
  return el("p", { class: "text file" }, link, el("span", { class: "hint" }, ` ${Math.ceil(size / 1024)} KB`));
}

function drawMessage(message, { people, shortcuts, act, openThread }) {
  const { channel, ts, blocks, ephemeral, reply_count: replies } = message;
  const context = { people, press: (button) => act({ do: "click", channel, ts, button }) };
  const content = blocks?.map((block) => drawBlock(block, context)) ?? el("div", { class: "text" }, mrkdwn(message.text));
  const opener = { type: "button", class: "thread-link", "data-thread": ts, onclick: () => openThread(ts) };
  const shortcut = (name) =>
    el("button", { type: "button", class: "thread-link", onclick: () => act({ do: "shortcut", channel, ts, name }) }, name);
  return el(
    "article",
    { class: ephemeral ? "ephemeral" : null },
    avatar(message),
    el(
      "div",
      { class: "blocks" },
      ephemeral && el("p", { class: "hint" }, "Only visible to you"),
      byline(message),
      content,
      message.files?.map(fileLink),
      !message.bot_id && shortcuts.map(shortcut),
      openThread && replies && el("button", opener, replies === 1 ? "1 reply" : `${replies} replies`),
    ),
  );
}

// Follows new messages, unless the reader has scrolled back.
export function showMessages(list, messages, context) {
  const following = list.scrollHeight - list.scrollTop - list.clientHeight < NEAR_THE_END;
  const height = list.scrollHeight;
  reconcile(list, messages, (message) => drawMessage(message, context));
  if (following && list.scrollHeight !== height) list.scrollTop = list.scrollHeight;
}
