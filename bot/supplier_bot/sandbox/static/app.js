// The page: who is acting, where they are looking, and the poll that keeps it current.

import { drawBlock } from "./blocks.js";
import { byId, el, reconcile, setText } from "./dom.js";
import { readFile } from "./inputs.js";
import { showMessages } from "./messages.js";
import { showModal } from "./modal.js";
import { names } from "./text.js";

const POLL_MS = 300;
const STOPPED = "The sandbox is not running.";

const looking = { user: sessionStorage.getItem("user") ?? "", place: "channel", thread: "", ...permalink() };
const dmsRead = {};
let channel = null;
let asked = 0;
let shown = 0;
let pollError = "";

function permalink() {
  const [, id, seconds, fraction] = location.pathname.match(/^\/archives\/(\w+)\/p(\d+)(\d{6})$/) ?? [];
  if (!id) return {};
  const thread = new URLSearchParams(location.search).get("thread_ts") ?? `${seconds}.${fraction}`;
  return { place: id.startsWith("D") ? "dm" : "channel", thread };
}

async function request(path, options) {
  try {
    return await (await fetch(path, options)).json();
  } catch {
    return { error: STOPPED };
  }
}

function showLine(node, text) {
  setText(node, text);
  node.hidden = !text;
}

async function act(action) {
  const body = JSON.stringify({ user: looking.user, ...action });
  const reply = await request("/ui/act", { method: "POST", headers: { "Content-Type": "application/json" }, body });
  showLine(byId("notice"), reply.error ?? "");
  await refresh();
  return reply;
}

async function refresh() {
  const turn = ++asked;
  const state = await request(`/ui/state?${new URLSearchParams(looking)}`);
  if (turn <= shown) return;
  shown = turn;
  if ((state.error ?? "") !== pollError) showLine(byId("notice"), (pollError = state.error ?? ""));
  if (!state.error) draw(state);
}

async function look(changes) {
  Object.assign(looking, changes);
  shown = asked; // Answers still on their way describe the previous view.
  sessionStorage.setItem("user", looking.user);
  showLine(byId("notice"), pollError);
  if (looking.place === "home") await act({ do: "open_home" });
  else await refresh();
}

function drawNavigation(state) {
  const option = ({ id, name, title }) => el("option", { value: id }, title ? `${name} (${title})` : name);
  reconcile(byId("acting-as"), state.people, option);
  if (looking.user !== state.me || !channel) byId("acting-as").value = looking.user = state.me;
  const titles = { channel: `# ${state.channelName}`, dm: names[state.bot], home: "Home" };
  setText(byId("place-channel"), titles.channel);
  setText(byId("dm-name"), titles.dm);
  setText(byId("place-name"), titles[looking.place]);
  for (const place in titles) byId(`place-${place}`).setAttribute("aria-current", String(place === looking.place));
  if (looking.place === "dm") dmsRead[state.me] = state.dmCount;
  const unread = state.dmCount - (dmsRead[state.me] ?? 0);
  showLine(byId("unread"), unread > 0 ? `${unread} new` : "");
}

function draw(state) {
  Object.assign(names, state.names);
  drawNavigation(state);
  if (channel !== state.channel) byId("messages").replaceChildren();
  channel = state.channel;
  const context = { people: state.people, shortcuts: state.shortcuts, act };
  showLine(byId("hint"), state.hint);
  byId("thread").hidden = !state.thread;
  showHome(state);
  showMessages(byId("messages"), state.messages, { ...context, openThread });
  showMessages(byId("replies"), state.thread ?? [], context);
  showModal(state.modal, context);
}

function showHome({ home, people }) {
  const atHome = looking.place === "home";
  byId("home").hidden = !atHome;
  byId("messages").hidden = byId("composer").hidden = atHome;
  const context = { people, press: (button) => act({ do: "click", on: "home", button }) };
  // Blocks repeat, as dividers do, so each is known by its position too.
  reconcile(byId("home"), atHome ? [...home.entries()] : [], ([, block]) => drawBlock(block, context));
}

async function openThread(thread) {
  await look({ thread });
  byId("close-thread").focus();
}

async function closeThread() {
  const { thread } = looking;
  await look({ thread: "" });
  document.querySelector(`[data-thread="${CSS.escape(thread)}"]`)?.focus();
}

async function send(event) {
  event.preventDefault();
  const draft = byId("draft");
  const text = draft.value.trim();
  const picked = text.startsWith("/") ? [] : [...byId("shared").files];
  if (!text && !picked.length) return;
  draft.value = "";
  await firstDrawn;
  byId("messages").scrollTop = byId("messages").scrollHeight;
  const reply = await Promise.all(picked.map(readFile)).then(
    (files) => act({ do: "send", channel, text, files }),
    (error) => ({ error: error.message }),
  );
  if (reply.error) showLine(byId("notice"), reply.error);
  else if (picked.length) byId("shared").value = "";
  if (reply.error && !draft.value) draft.value = text;
}

async function poll() {
  await refresh();
  setTimeout(poll, POLL_MS);
}

byId("acting-as").onchange = (event) => look({ user: event.target.value });
byId("place-channel").onclick = () => look({ place: "channel", thread: "" });
byId("place-dm").onclick = () => look({ place: "dm", thread: "" });
byId("place-home").onclick = () => look({ place: "home", thread: "" });
byId("close-thread").onclick = closeThread;
byId("thread").onkeydown = (event) => {
  if (event.key === "Escape") closeThread();
};
byId("composer").onsubmit = send;
byId("draft").onkeydown = (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) send(event);
};
const firstDrawn = poll();
