// Acts on the page's input and form as the visitor would, so that the page's own scripts notice.

const typeInto = (input, text) => {
  // React watches the input's own `value` property, and would take the change for one that it had made itself.
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(input, text);
  for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
};

// `hasOwnKeyUp` is true if the visitor's own Enter is still to be released.
const pressEnter = (input, hasOwnKeyUp) => {
  const key = { key: "Enter", code: "Enter", keyCode: 13, which: 13, bubbles: true, cancelable: true, composed: true };
  const send = (type) => input.dispatchEvent(new KeyboardEvent(type, key));
  if (send("keydown") && send("keypress") && input.form) {
    const button = [...input.form.elements].find((each) => each.type === "submit");
    button && !button.disabled ? button.click() : input.form.requestSubmit();
  }
  if (!hasOwnKeyUp) send("keyup");
};

// Put a category into the form's field of that name, or else into a hidden one. Return a function that undoes it.
const chooseCategory = (form, name, category) => {
  const own = form.elements.namedItem(name), before = own?.value;
  const field = own ?? form.appendChild(element("input", { type: "hidden", name }));
  field.value = [...(field.options ?? [])].find((each) => isSame(each.text, category))?.value ?? category;
  field.dispatchEvent?.(new Event("change", { bubbles: true }));
  return () => (own ? own.type === "hidden" && (own.value = before) : field.remove());
};
