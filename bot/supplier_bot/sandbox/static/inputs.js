// Input blocks: drawing them, reading them, and showing errors beside them.

import { el, setText } from "./dom.js";
import { textObject } from "./text.js";

let fieldsDrawn = 0;

function menu(attributes, element, options, initial) {
  const blank = el("option", { value: "" }, element.placeholder?.text ?? "Select an option");
  const entries = options.map(([value, label]) => el("option", { value, selected: value === initial }, label));
  return el("select", attributes, blank, entries);
}

const CONTROLS = {
  plain_text_input(attributes, element) {
    const shared = { ...attributes, placeholder: element.placeholder?.text, autocomplete: "off" };
    if (element.multiline) return el("textarea", { ...shared, rows: 3 }, element.initial_value);
    return el("input", { ...shared, type: "text", value: element.initial_value });
  },
  datepicker: (attributes, element) => el("input", { ...attributes, type: "date", value: element.initial_date }),
  file_input(attributes, element) {
    const accept = element.filetypes?.map((type) => `.${type}`).join(",");
    return el("input", { ...attributes, type: "file", accept, multiple: element.max_files !== 1 });
  },
  static_select(attributes, element) {
    const options = element.options.map((option) => [option.value, option.text.text]);
    return menu(attributes, element, options, element.initial_option?.value);
  },
  multi_static_select(attributes, element) {
    const initial = (element.initial_options ?? []).map((option) => option.value);
    const entry = ({ value, text }) => el("option", { value, selected: initial.includes(value) }, text.text);
    return el("select", { ...attributes, multiple: true }, element.options.map(entry));
  },
  users_select(attributes, element, people) {
    const options = people.map((person) => [person.id, person.name]);
    return menu(attributes, element, options, element.initial_user);
  },
};

function choices(name, element) {
  const type = element.type === "radio_buttons" ? "radio" : "checkbox";
  const initial = (element.initial_options ?? [element.initial_option]).map((option) => option?.value);
  return element.options.map(({ value, text, description }) =>
    el(
      "label",
      { class: "choice" },
      el("input", { type, name, value, checked: initial.includes(value) }),
      el("div", {}, textObject(text), description && el("div", { class: "hint" }, textObject(description))),
    ),
  );
}

export function inputBlock({ block_id: blockId, label, element, hint, optional }, { people }) {
  const id = `field-${++fieldsDrawn}`;
  const caption = [label.text, optional && el("span", { class: "optional" }, " (optional)")];
  const notes = [
    el("p", { id: `${id}-error`, class: "error", role: "alert", hidden: true }),
    el("p", { id: `${id}-hint`, class: "hint", hidden: !hint }, hint?.text),
  ];
  const field = { class: "field", "data-block": blockId };
  const control = { id, "data-control": true, "aria-describedby": `${id}-error ${id}-hint` };
  if (element.type in CONTROLS) {
    const attributes = { ...control, "aria-required": String(!optional), autofocus: element.focus_on_load };
    const input = CONTROLS[element.type](attributes, element, people);
    return el("div", field, el("label", { for: id }, caption), input, notes);
  }
  const role = element.type === "radio_buttons" ? "radiogroup" : "group";
  return el("fieldset", { ...field, ...control, role }, el("legend", {}, caption), choices(id, element), notes);
}

const fieldsOf = (form) => [...form.querySelectorAll("[data-block]")];

// One byte more than Slack takes is enough for the sandbox to refuse a file.
const MOST_BYTES_READ = 10 * 1024 * 1024 + 1;

export function readFile(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, base64: reader.result.split(",")[1] ?? "" });
    reader.onerror = () => reject(new Error(`${file.name} could not be read. Pick it again.`));
    reader.readAsDataURL(file.slice(0, MOST_BYTES_READ));
  });
}

function valueOf(field) {
  const picker = field.querySelector("[type=file]");
  if (picker) return Promise.all([...picker.files].map(readFile));
  const several = field.querySelector("select[multiple]");
  if (several) return [...several.selectedOptions].map((option) => option.value);
  if (!field.matches("fieldset")) return field.querySelector("[data-control]").value;
  const checked = [...field.querySelectorAll(":checked")].map((input) => input.value);
  return field.matches("[role=radiogroup]") ? (checked[0] ?? null) : checked;
}

export async function readValues(form) {
  const entries = fieldsOf(form).map(async (field) => [field.dataset.block, await valueOf(field)]);
  return Object.fromEntries(await Promise.all(entries));
}

// Files are read only when the form is submitted.
export function readEntries(form) {
  const typed = fieldsOf(form).filter((field) => !field.querySelector("[type=file]"));
  return Object.fromEntries(typed.map((field) => [field.dataset.block, valueOf(field)]));
}

export function showErrors(form, errors) {
  for (const field of fieldsOf(form)) {
    const text = errors[field.dataset.block] ?? "";
    const note = field.querySelector(".error");
    setText(note, text);
    note.hidden = !text;
    (field.querySelector("[data-control]") ?? field).setAttribute("aria-invalid", String(Boolean(text)));
  }
  form.querySelector("[aria-invalid=true]:not(fieldset), [aria-invalid=true] input")?.focus();
}
