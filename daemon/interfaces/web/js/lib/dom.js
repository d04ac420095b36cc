// Elements are built from nodes and never parsed from strings, so whatever a name or a reply holds stays text.

const HANDLERS = ["onclick", "oninput", "onchange", "onsubmit", "onpointerdown", "onpointermove", "onpointerleave"];

/** `h("p.note", { hidden: true }, "text")`. The attributes are optional; absent values and children are left out. */
export const h = (selector, ...rest) => build("http://www.w3.org/1999/xhtml", selector, rest);
export const svg = (selector, ...rest) => build("http://www.w3.org/2000/svg", selector, rest);

/** Make `parent` hold `children`, but keep the nodes that are there, and with them focus, selection and typed text. */
export function patch(parent, ...children) {
  const spare = new Map();
  for (const node of parent.childNodes) {
    const identity = identityOf(node);
    if (!spare.has(identity)) spare.set(identity, []);
    spare.get(identity).push(node);
  }
  const pairs = nodesOf(children).map((node) => [spare.get(identityOf(node))?.shift(), node]);
  for (const node of [...spare.values()].flat()) node.remove();
  let cursor = parent.firstChild;
  for (const [kept, wanted] of pairs) {
    if (kept) update(kept, wanted);
    if (kept === cursor) cursor = cursor.nextSibling;
    else parent.insertBefore(kept ?? wanted, cursor);
  }
}

function build(namespace, selector, rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElementNS(namespace, tag);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (HANDLERS.includes(name)) element[name] = value;
    else if (isPresent(value)) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...nodesOf(rest));
  return element;
}

const isPresent = (value) => value !== null && value !== undefined && value !== false;

function nodesOf(children) {
  const present = children.flat(Infinity).filter(isPresent);
  return present.map((child) => (child instanceof Node ? child : new Text(child)));
}

// With `data-key`, a button under the user's finger can never turn into another's.
const identityOf = (node) => `${node.nodeName} ${node.classList?.[0]} ${node.dataset?.key}`;

function update(kept, wanted) {
  if (!(kept instanceof Element)) {
    if (kept.data !== wanted.data) kept.data = wanted.data;
    return;
  }
  for (const name of kept.getAttributeNames()) if (!wanted.hasAttribute(name)) kept.removeAttribute(name);
  for (const { name, value } of wanted.attributes)
    if (kept.getAttribute(name) !== value) kept.setAttribute(name, value);
  for (const name of HANDLERS) if (kept[name] !== wanted[name]) kept[name] = wanted[name];
  patch(kept, [...wanted.childNodes]);
}
