// Requests to the server, and what every part of the page needs.

// Okabe and Ito's colours, as in overlays.
const PALETTE = ["#f0e442", "#009e73", "#cc79a7", "#56b4e9", "#e69f00", "#0072b2", "#d55e00"];

export const colour = (index) => PALETTE[index % PALETTE.length];
export const byId = (id) => document.getElementById(id);
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function warn(text) {
  Object.assign(byId("alert"), { textContent: text, hidden: !text });
}

// With a body it is a POST. A refusal is thrown, with its status.
export async function ask(path, body) {
  const response = await fetch(path, {
    method: body === undefined ? "GET" : "POST",
    body,
    headers: { Authorization: `Bearer ${location.hash.slice(1)}` },
  }).catch(() => {
    throw new Error("`bench prompt` has stopped; start it again");
  });
  if (response.ok) return response;
  throw Object.assign(new Error((await response.json()).error), { status: response.status });
}

export const askJson = async (path, body) => (await ask(path, body && JSON.stringify(body))).json();

// A canvas's context, cleared and measured in CSS pixels.
export function freshContext(canvas) {
  const { width, height } = canvas.getBoundingClientRect();
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  return { context, width, height };
}
