// Everything that comes from the cluster reaches the page through these, and so only as text.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const text = (className, content) => element("span", { className }, content);
export const cell = (...content) => element("td", {}, ...content);
export const numberCell = (...content) => element("td", { className: "number" }, ...content);

/** Makes a parent's children equal to new ones. Those that stay keep their focus and selection. */
export function update(parent, children) {
  children.forEach((fresh, index) => {
    const old = parent.childNodes[index];
    if (!old) {
      parent.append(fresh);
    } else if (!old.isEqualNode(fresh)) {
      const sameShell = old.hasChildNodes() && old.cloneNode().isEqualNode(fresh.cloneNode());
      sameShell ? update(old, [...fresh.childNodes]) : old.replaceWith(fresh);
    }
  });
  while (parent.childNodes.length > children.length) parent.lastChild.remove();
}

export const count = (number) => Math.round(number).toLocaleString("en-US");

export function bytes(number) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, number)) / 10));
  const unit = ["B", "KB", "MB", "GB", "TB"][power];
  return `${(number / 1024 ** power).toFixed(power ? 1 : 0)} ${unit}`;
}

export function micros(number) {
  if (number < 1000) return `${number.toFixed(number < 10 ? 1 : 0)} µs`;
  return number < 1e6 ? `${(number / 1e3).toFixed(number < 1e4 ? 1 : 0)} ms` : `${(number / 1e6).toFixed(1)} s`;
}

/** The ranges in a text such as "0-99,200". */
export function ranges(slots) {
  return slots.split(",").filter(Boolean).map((range) => {
    const [first, last = first] = range.split("-").map(Number);
    return [first, last];
  });
}

export const slotCount = (slots) => ranges(slots).reduce((sum, [first, last]) => sum + last - first + 1, 0);

export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
