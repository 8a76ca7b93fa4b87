// A form fires `submit` whatever the sandbox's flags, and never navigates.
import { tell } from "./channel.js";
import { asDefault, onAnyTree, reached, wrap } from "./hooks.js";

const SUBMITTERS = ["submit", "image"];
const NOT_TYPED_IN = /^(button|checkbox|color|file|hidden|radio|range|reset)$/;
let submitsSeen = 0;

/** A field's name hides the form's own member of that name. @type {(form: HTMLFormElement, name: string) => any} */
const formMember = (form, name) => Reflect.get(HTMLFormElement.prototype, name, form);

/** @type {(form: HTMLFormElement, submitter?: HTMLButtonElement | null) => boolean} */
const isForDialog = (form, submitter) => (submitter?.formMethod || formMember(form, "method")) === "dialog";

/** What the browser does for a form, where the sandbox keeps it from doing so. @type {(form: HTMLFormElement, submitter?: HTMLButtonElement) => void} */
function submitForm(form, submitter) {
  const isValid = form.noValidate || submitter?.formNoValidate || form.reportValidity();
  const event = new SubmitEvent("submit", { bubbles: true, cancelable: true, submitter });
  if (form.isConnected && isValid && form.dispatchEvent(event) && isForDialog(form, submitter))
    form.closest("dialog")?.close(submitter?.value);
}

/** @type {(event: KeyboardEvent) => void} */
function submitOnEnter(event) {
  const form = event.key === "Enter" && reached(event, "input")?.form;
  if (!form) return;
  const controls = [...formMember(form, "elements")];
  const fields = controls.filter(({ localName, type }) => localName === "input" && !NOT_TYPED_IN.test(type));
  // With a submit button, the browser clicks that.
  if (fields.length !== 1 || controls.some(({ type }) => SUBMITTERS.includes(type))) return;
  const before = submitsSeen;
  // After the field's change event. WebKit has fired submit by then.
  setTimeout(() => event.defaultPrevented || submitsSeen !== before || submitForm(form));
}

/** @type {(maySubmit: boolean) => void} */
export function watchForms(maySubmit) {
  onAnyTree("submit", (event) => {
    const form = event.target;
    submitsSeen++;
    if (!(form instanceof HTMLFormElement) || isForDialog(form, event.submitter)) return;
    asDefault(event, () => {
      event.preventDefault();
      if (form.hasAttribute("action")) tell("casement/form");
    });
  });
  if (maySubmit) return;
  onAnyTree("click", (event) => {
    const button = reached(event, "button, input");
    if (button?.form && SUBMITTERS.includes(button.type))
      asDefault(event, () => (event.preventDefault(), button.form && submitForm(button.form, button)));
  });
  onAnyTree("keypress", submitOnEnter);
  wrap(HTMLFormElement.prototype, "requestSubmit", (_, form, submitter) => submitForm(form, submitter));
  wrap(HTMLFormElement.prototype, "submit", (_, form) =>
    isForDialog(form) ? form.closest("dialog")?.close() : tell("casement/form"),
  );
}
