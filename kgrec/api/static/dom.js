// Building elements. Strings only ever become text nodes or attribute values, never markup.

/** `h("a.chip", {href, onclick}, "text")`. Attributes and children that are null or false are left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child != null && child !== false) element.append(child);
  return element;
}

export function percent(score) {
  if (score < 0.01) return "<1%";
  return score > 0.99 && score < 1 ? ">99%" : `${Math.round(score * 100)}%`;
}
